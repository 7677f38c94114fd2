/** Makes and opens a domain: its data folder, and an object for each kind of thing that is stored there. */

import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readDomain } from '../../shared/base/address.ts';
import { mayCertify } from '../base/certificates/authority.ts';
import { AUTHORITY_FILE, readCertified, writeAuthority } from '../base/certificates/certificates.ts';
import {
  CONFIG_FILE,
  certifiedNames,
  configText,
  HTTPS_PORT,
  originOf,
  portsFrom,
  readConfig,
  usesLocalAuthority,
} from '../base/config/config.ts';
import type { Hosting } from '../base/config/hosting-text.ts';
import { parseConfig } from '../base/config/load.ts';
import { OperatorError } from '../base/errors.ts';
import { createDatabase } from '../storage/sql/database.ts';
import { Accounts } from './accounts/accounts.ts';
import { Devices } from './accounts/devices.ts';
import { Vaults } from './accounts/vaults.ts';
import { Peers } from './federation/peers.ts';
import type { DataFolder } from './keys/data-folder.ts';
import { openOwnDatabase } from './keys/database-owner.ts';
import { createKeysFile, KEYS_FILE, readKeys } from './keys/keys-file.ts';
import { GuestPasses } from './links/guest-passes.ts';
import { Links } from './links/links.ts';
import { SharedLines } from './links/shared-lines.ts';
import { ShortAddresses } from './links/short-addresses.ts';
import { Deliveries } from './messages/deliveries.ts';
import { Inbox } from './messages/inbox.ts';
import { Mailboxes } from './messages/mailboxes.ts';
import { Subscriptions } from './push/subscriptions.ts';
import { RelayRegistry } from './relay-plan/registry.ts';

export interface Domain extends DataFolder {
  accounts: Accounts;
  devices: Devices;
  vaults: Vaults;
  links: Links;
  shortAddresses: ShortAddresses;
  lines: SharedLines;
  passes: GuestPasses;
  mailboxes: Mailboxes;
  deliveries: Deliveries;
  inbox: Inbox;
  push: Subscriptions;
  peers: Peers;
  relays: RelayRegistry;
  close(): Promise<void>;
}

export const hasDomain = (folder: string): boolean => existsSync(join(folder, CONFIG_FILE));

/** Overwrites nothing, and writes the configuration last, so an interrupted run can simply be repeated. */
export async function initDomain(
  folder: string,
  options: { domain: string; portBase?: number | undefined; hosting?: Hosting },
): Promise<void> {
  const domain = readDomain(options.domain);
  if (!domain) throw new OperatorError('That is not a domain name. Give one such as example.org.');
  if (hasDomain(folder))
    throw new OperatorError(`${folder} already holds a domain. Give another folder with --data.`);
  const text = await checkedText(folder, domain, options);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(join(folder, KEYS_FILE))) await createKeysFile(folder);
  if (!existsSync(join(folder, AUTHORITY_FILE))) await writeAuthority(folder, domain);
  await createDatabase(folder);
  await writeFile(join(folder, CONFIG_FILE), text, { mode: 0o600, flush: true });
}

/** A configuration with which the server could not start is refused before anything is made. */
async function checkedText(
  folder: string,
  domain: string,
  { portBase, hosting }: { portBase?: number | undefined; hosting?: Hosting },
): Promise<string> {
  const ports = portsFrom(portBase);
  if (hosting?.public && !hosting.proxy && portBase === undefined) ports.https = HTTPS_PORT;
  const text = configText(domain, ports, hosting);
  const config = parseConfig(text, 'the options', {});
  const { certificate, key } = config.tls;
  if (certificate && key) await readCertified(folder, certificate, key);
  const foreign =
    usesLocalAuthority(config) && certifiedNames(config).find((name) => !mayCertify(domain, name));
  if (foreign) throw new OperatorError(`${foreign} needs a certificate. Add --acme, or --cert and --key.`);
  return text;
}

/** `portBase` takes the place of the configured ports, without changing the file. */
export async function openDomain(folder: string, portBase?: number): Promise<Domain> {
  const config = await readConfig(folder);
  if (portBase !== undefined) config.ports = portsFrom(portBase);
  const keys = await readKeys(folder);
  const db = await openOwnDatabase(folder, config, keys);
  const links = new Links(db);
  const data = { folder, config, keys, db };
  const mailboxes = new Mailboxes(db);
  return {
    ...data,
    accounts: new Accounts(db, { domain: config.domain, origin: originOf(config), key: keys.masterSecret }),
    devices: new Devices(db, config.domain),
    vaults: new Vaults(db),
    links,
    shortAddresses: new ShortAddresses(db, links, config.links.publisher),
    lines: new SharedLines(db),
    passes: new GuestPasses(config.domain, keys.masterSecret),
    mailboxes,
    deliveries: new Deliveries(data),
    inbox: new Inbox(data, mailboxes),
    push: new Subscriptions(db),
    peers: new Peers(db, config.domain),
    relays: new RelayRegistry(db, config.relay, config.cluster?.node),
    close: () => db.destroy(),
  };
}
