import { isIP } from 'node:net';
import { type Config, configText, HTTPS_PORT, portsFrom } from '../../base/config/config.ts';
import type { Hosting } from '../../base/config/hosting-text.ts';
import { parseConfig } from '../../base/config/load.ts';

/** An entry has no file of settings. Its options make what a home's file would say, and the environment overrides that. */
export function entryConfigOf(hosting: Hosting, portBase: number | undefined): Config {
  const ports = portsFrom(portBase);
  if (hosting.public && !hosting.proxy && portBase === undefined) ports.https = HTTPS_PORT;
  const host = String(hosting.public?.host ?? '');
  const reach = hosting.public && { ...hosting.public, sip_name: undefined };
  // The name matters only to the local CA.
  const name = host && !isIP(host) ? host : 'entry.test';
  return parseConfig(configText(name, ports, { ...hosting, public: reach }), 'the options', process.env);
}
