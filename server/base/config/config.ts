/** The configuration, and the addresses that follow from it. Its keys are in `config/schema.ts`. */
import { isIPv6 } from 'node:net';
import type { Config } from './schema.ts';

export { CONFIG_FILE, readConfig } from './load.ts';
export { type Ports, portsFrom } from './ports.ts';
export { configText } from './text.ts';
export type { Config };

export const LOOPBACK = '127.0.0.1';
/** RFC 9110 section 4.2.2. */
export const HTTPS_PORT = 443;

/** A host as it stands in a URI. */
export const uriHost = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

/** The host at which other servers and phones reach this one. */
export const hostOf = (config: Config): string => config.public?.host ?? LOOPBACK;

/** The port of HTTPS as others see it, through any NAT or proxy. */
export const outerPortOf = ({ public: reach, proxy, ports }: Config): number =>
  reach?.port ?? (proxy ? HTTPS_PORT : ports.https);

export const secureOriginOf = (config: Config): string =>
  new URL(`https://${uriHost(hostOf(config))}:${outerPortOf(config)}`).origin;

/** Where people open the client. */
export const originOf = (config: Config): string =>
  config.public ? secureOriginOf(config) : new URL(`http://localhost:${config.ports.http}`).origin;

/** Tor encrypts and authenticates the connection itself, so it is plain HTTP. */
export const onionOriginOf = ({ onion }: Config): string | undefined => onion && `http://${onion.host}`;

const placeOf = (config: Config, name: string | undefined, port: number) =>
  name ? { host: name, port: outerPortOf(config) } : { host: hostOf(config), port };

/** Where others reach SIP over TLS, and TURN over TLS: with a name of its own, each is on the port of HTTPS. */
export const sipsOf = (config: Config) => placeOf(config, config.public?.sip_name, config.ports.sips);
export const turnsOf = (config: Config) => placeOf(config, config.public?.turn_name, config.ports.turns);

/** All that the certificate must name. */
export const certifiedNames = (config: Config): string[] => [
  ...new Set([hostOf(config), sipsOf(config).host, turnsOf(config).host, ...(config.acme?.names ?? [])]),
];

export const usesLocalAuthority = ({ tls, acme }: Config): boolean => !tls.certificate && !acme;
