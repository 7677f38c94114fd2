/** The configuration, and the addresses that follow from it. Its keys are in `config/schema.ts`. */
import { isIPv6 } from 'node:net';
import type { Config } from './config/schema.ts';

export { CONFIG_FILE, readConfig } from './config/load.ts';
export { type Ports, portsFrom } from './config/ports.ts';
export { configText } from './config/text.ts';
export type { Config };

export const LOOPBACK = '127.0.0.1';

/** A host as it stands in a URI. */
export const uriHost = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

/** Where people open the client. */
export const originOf = ({ public: reach, ports }: Config): string =>
  new URL(reach ? `https://${uriHost(reach.host)}:${ports.https}` : `http://localhost:${ports.http}`).origin;

/** The host at which other servers and phones reach this one. */
export const hostOf = (config: Config): string => config.public?.host ?? LOOPBACK;
