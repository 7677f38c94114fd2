/** The certificate on disk. Whether clients trust it shows when the ports are tried. */
import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { Certified } from '../../base/certificates/authority.ts';
import { localCertificate, readAuthorities, readCertified } from '../../base/certificates/certificates.ts';
import { validityOf } from '../../base/certificates/renewing-certificate.ts';
import { certifiedNames, usesLocalAuthority } from '../../base/config/config.ts';
import { OperatorError } from '../../base/errors.ts';
import { readAcmeState } from '../../http/acme/acme-state.ts';
import { allowsClientAuth } from '../../sip/edge/index.ts';
import { type Finding, fault, ok, type Subject, warning } from './finding.ts';

/** Renewal begins before so little of its life is left, usually at a third. */
const OVERDUE_SHARE = 1 / 6;
const WARNING_MS = 21 * 86_400_000;

const dayOf = (ms: number) => new Date(ms).toISOString().slice(0, 10);

export async function checkCertificate(subject: Subject): Promise<Finding[]> {
  try {
    return [await examine(subject)];
  } catch (error) {
    if (!(error instanceof OperatorError)) throw error;
    return [fault('certificate_unusable', 'The server cannot start with its certificates', error.message)];
  }
}

/** Whether the server has one to show an ordinary SIP server. One that is unreadable is reported by itself. */
export async function hasClientCertificate({ domain: { folder, config } }: Subject): Promise<boolean> {
  const { certificate, key } = config.tls;
  if (usesLocalAuthority(config)) return true;
  const reading =
    certificate && key
      ? readCertified(folder, certificate, key)
      : readAcmeState(folder, config).then((state) => state?.certificate);
  const own = await reading.catch(() => undefined);
  return own !== undefined && allowsClientAuth(own.cert);
}

async function examine({ domain: { folder, config } }: Subject): Promise<Finding> {
  const { certificate, key, client_ca } = config.tls;
  const names = certifiedNames(config);
  await readAuthorities(folder, client_ca, 'tls.client_ca');
  if (certificate && key)
    return judge(await readCertified(folder, certificate, key), names, `Replace ${certificate} and its key.`);

  if (config.acme) {
    const stored = (await readAcmeState(folder, config))?.certificate;
    const remedy = 'Mend the other faults and restart the server, whose log says why an order fails.';
    return stored
      ? judge(stored, names, remedy)
      : fault(
          'certificate_missing',
          `${config.acme.directory} has given no certificate yet`,
          'The server orders one when it starts, and its log says why if that fails.',
        );
  }

  const authority = validityOf({ cert: (await localCertificate(folder, config)).ca });
  if (Date.now() < authority.from || Date.now() > authority.to) {
    const [from, to] = [authority.from, authority.to].map(dayOf);
    return fault(
      'certificate_authority',
      `The local CA is valid from ${from} to ${to}, and the clock says ${dayOf(Date.now())}`,
      'Set the clock. If it is right, run "sotto init" for this domain in an empty folder, and take its ca.crt and ca.key.',
    );
  }
  if (!config.public) return ok('It comes from the local CA');
  return warning(
    'certificate_local',
    'It comes from the local CA, which only those who install ca.crt trust',
    'Name a CA under [acme], or files under [tls].',
  );
}

function judge(certificate: Certified, names: string[], remedy: string): Finding {
  const leaf = new X509Certificate(certificate.cert);
  const { from, to } = validityOf(certificate);
  const [now, until] = [Date.now(), dayOf(to)];
  const lacking = names.filter((name) => !(isIP(name) ? leaf.checkIP(name) : leaf.checkHost(name)));
  if (lacking.length > 0) return fault('certificate_names', `It does not name ${lacking.join(', ')}`, remedy);
  if (now < from) return fault('certificate_early', 'It is not valid yet', "Set this machine's clock.");
  if (now > to) return fault('certificate_expired', `It expired on ${until}`, remedy);
  if (to - now < Math.min((to - from) * OVERDUE_SHARE, WARNING_MS))
    return warning('certificate_expiring', `It expires on ${until}`, remedy);
  return ok(`It names ${names.join(', ')} until ${until}`);
}
