import type { Command } from 'commander';
import { readCertified } from '../base/certificates/certificates.ts';
import { RenewingCertificate } from '../base/certificates/renewing-certificate.ts';
import { fromFiles } from '../base/certificates/sources.ts';
import { OperatorError } from '../base/errors.ts';
import { createProcessLog } from '../base/log.ts';
import { portsText } from '../home/relay-plan/listing.ts';
import { type CertificateOptions, certificateFiles, ip } from './arguments.ts';
import { type CommonOptions, print, runUntilStopped, subcommand } from './command.ts';

interface RunOptions extends CommonOptions, CertificateOptions {
  join?: string;
  bind?: string;
}

/** The one relay command for the relay's own machine, which has no domain. */
export function addRelayRunCommand(relay: Command): void {
  subcommand(relay, 'run', 'run a relay; "sotto relay" alone does the same', { isDefault: true })
    .option('--join <token>', 'the first time: the token from "sotto relay add"')
    .option('--bind <ip>', "behind NAT: this machine's own address", ip)
    .option('--cert <file>', 'for TURN over TLS: the certificate chain, in PEM')
    .option('--key <file>', 'its private key')
    .action(run);
}

async function run(options: RunOptions): Promise<void> {
  const files = certificateFiles(options);
  const log = createProcessLog();
  const certificates =
    files &&
    new RenewingCertificate(
      await readCertified('.', files.cert, files.key),
      fromFiles('.', files.cert, files.key),
      log,
    );
  const { startStandalone } = await import('../relay/standalone.ts');
  const relay = await startStandalone({ ...options, certificates, log });
  const removed = relay.removed.then(() => {
    throw new OperatorError('The home has removed this relay. To join again, run "sotto relay add" there.');
  });
  const { site } = relay;
  const text = `The relay runs at ${site.address}. Open ports: ${portsText(site)}.`;
  await runUntilStopped(relay, () => print(options, site, text), removed);
}
