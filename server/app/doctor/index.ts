/** `sotto doctor`. It contacts only this domain's own names, relays and entries, its peers, its CA and `clock`. */
import { lookup } from 'node:dns/promises';
import { rootCertificates } from 'node:tls';
import { AUTHORITY_FILE, readAuthorities } from '../../base/certificates/certificates.ts';
import { usesLocalAuthority } from '../../base/config/config.ts';
import { type Environment, strayVariables } from '../../base/config/environment.ts';
import { createLog } from '../../base/log.ts';
import type { Domain } from '../../home/domain.ts';
import { Directory } from '../../home/federation/directory.ts';
import { RelayCoordinator } from '../../relay/coordinator.ts';
import { relayKeysIn } from '../../relay/embedded.ts';
import { createQuotas } from '../../storage/state/quotas.ts';
import { checkBackup } from './backup.ts';
import { checkCertificate } from './certificate.ts';
import { checkClock } from './clock.ts';
import { checkDatabase } from './database.ts';
import { checkNames } from './dns.ts';
import { checkEntries } from './entries.ts';
import { type Finding, type Subject, skipped, warning } from './finding.ts';
import { checkPeer } from './peers.ts';
import { checkPorts } from './ports.ts';
import { checkRelays } from './relays.ts';
import { checkServer } from './server.ts';

const PATIENCE_MS = 5000;

export interface DoctorOptions extends Partial<Pick<Subject, 'resolve' | 'patienceMs'>> {
  /** A private CA that clients trust, in PEM. */
  ca?: string | undefined;
  /** The URL of a server whose clock is right. */
  clock?: string | undefined;
  env?: Environment;
}

export type Diagnosis = (Finding & { check: string })[];

const resolveName = (name: string) =>
  lookup(name, { all: true }).then(
    (answers) => [...new Set(answers.map(({ address }) => address))],
    () => [],
  );

export async function diagnose(domain: Domain, options: DoctorOptions = {}): Promise<Diagnosis> {
  const { config, folder, db } = domain;
  const { resolve = resolveName, patienceMs = PATIENCE_MS, env = process.env } = options;
  // If it is unreadable, the check of the certificate says so.
  const local =
    usesLocalAuthority(config) && (await readAuthorities(folder, AUTHORITY_FILE, '').catch(() => ''));
  const roots = [...rootCertificates, ...[local, options.ca].filter((ca) => typeof ca === 'string')];
  const subject: Subject = { domain, resolve, roots, patienceMs };

  // This holds the process up, so it comes before any check that is timed.
  const database = await checkDatabase(domain);
  const peers = await db.selectFrom('peers').selectAll().orderBy('domain').execute();
  const directory = new Directory(
    domain.peers,
    createQuotas({ exemptLoopback: true }),
    createLog({ write() {} }),
  );
  const clocks = [options.clock, config.acme?.directory, ...peers.map(({ url }) => url)];
  const server = await checkServer(subject);
  const untried = [skipped('server_stopped', 'Not tried', 'Ask again once the server is up.')];
  const coordinator =
    server.runs && new RelayCoordinator(domain, directory, (await relayKeysIn(domain)).turn);

  const checks: Record<string, Finding[] | Promise<Finding[]>> = {
    settings: strayVariables(env).map((name) =>
      warning('variable_unknown', `${name} is set, but is not a setting`, 'Correct its name, or unset it.'),
    ),
    database,
    backup: checkBackup(domain, env),
    dns: checkNames(subject),
    certificate: checkCertificate(subject),
    clock: checkClock(
      subject,
      clocks.filter((url) => url !== undefined),
    ),
    server: server.findings,
    ports: server.runs ? checkPorts(subject) : untried,
    peers: Promise.all(peers.map((peer) => checkPeer(subject, directory, peer))),
    relays: coordinator ? checkRelays(subject, coordinator) : untried,
    entries: coordinator ? checkEntries(subject, coordinator) : [],
  };
  const results = Object.entries(checks).map(async ([check, findings]) =>
    (await findings).map((finding) => ({ check, ...finding })),
  );
  return (await Promise.all(results)).flat();
}
