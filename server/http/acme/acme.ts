/** Orders a certificate from the CA that the operator has named (RFC 8555). */
import { createSecureContext } from 'node:tls';
import acme from 'acme-client';
import type { Certified } from '../../base/certificates/authority.ts';
import { readAuthorities } from '../../base/certificates/certificates.ts';
import { CaUnavailable } from '../../base/certificates/sources.ts';
import { type Config, certifiedNames } from '../../base/config/config.ts';
import { LastingError, type OperatorError } from '../../base/errors.ts';
import type { Challenges } from '../ports/challenges.ts';
import { beginRequests, type Verdict } from './acme-requests.ts';
import { readAcmeState, writeAcmeState } from './acme-state.ts';

/** How the CA is asked whether it has finished: for about 80 s in all. */
const POLLING = { backoffMin: 100, backoffMax: 3000, backoffAttempts: 32 };
/** Characters of the CA's answer in a message. It may be a whole web page. */
const MAX_QUOTED = 500;

export interface Order {
  folder: string;
  config: Config;
  settings: NonNullable<Config['acme']>;
  challenges: Challenges;
}

/** Stores the certificate before it gives it. `replaces` names the one that it renews (RFC 9773 section 5). */
export async function orderCertificate(
  order: Order,
  replaces?: string,
  stopped?: AbortSignal,
): Promise<Certified> {
  const { folder, config, settings, challenges } = order;
  const { directory } = settings;
  let state = await readAcmeState(folder, config);
  if (!state) {
    state = { version: 1, directory, accountKey: String(await acme.crypto.createPrivateEcdsaKey()) };
    await writeAcmeState(folder, state);
  }
  const verdict = beginRequests(await readAuthorities(folder, settings.ca, 'acme.ca'), stopped);

  const client = new acme.Client({ directoryUrl: directory, accountKey: state.accountKey, ...POLLING });
  const newKey = config.tls.key_type === 'ecdsa' ? 'createPrivateEcdsaKey' : 'createPrivateRsaKey';
  const [key, csr] = await acme.crypto.createCsr(
    { altNames: certifiedNames(config) },
    await acme.crypto[newKey](),
  );
  const fail = (error: Error) => Promise.reject(explain(error, verdict, config));
  await signIn(client, settings.email).catch(fail);
  verdict.refused = false;
  if (replaces) replacing(client, replaces, verdict);
  const cert = await client
    .auto({
      csr,
      // Behind NAT the server often cannot reach its own public address, though the CA can.
      skipChallengeVerification: true,
      challengePriority: [config.proxy ? 'http-01' : 'tls-alpn-01'],
      async challengeCreateFn(authorization, { token }, keyAuthorization) {
        if (config.proxy) return challenges.showText(token, keyAuthorization);
        const [key, cert] = await acme.crypto.createAlpnCertificate(authorization, keyAuthorization);
        challenges.showCertificate(authorization.identifier.value, { key: String(key), cert: String(cert) });
      },
      async challengeRemoveFn() {},
    })
    .catch(fail)
    .finally(() => challenges.clear());

  const certificate = { cert, key: String(key) };
  createSecureContext(certificate);
  await writeAcmeState(folder, { ...state, certificate });
  return certificate;
}

/** Makes the key's account, or finds it (RFC 8555 section 7.3.1). */
async function signIn(client: acme.Client, email: string | undefined): Promise<void> {
  try {
    await client.createAccount({
      termsOfServiceAgreed: true,
      ...(email && { contact: [`mailto:${email}`] }),
    });
  } catch (error) {
    // Having found it, the library updates it, which a CA may refuse when that changes nothing.
    try {
      client.getAccountUrl();
    } catch {
      throw error;
    }
  }
}

/** The library cannot name what an order replaces. A CA exempts such an order from its rate limits. */
function replacing(client: acme.Client, replaces: string, verdict: Verdict): void {
  const create = client.createOrder.bind(client);
  client.createOrder = (request) =>
    create({ ...request, replaces } as typeof request).catch((error) => {
      if (!verdict.refused) throw error;
      // It counts as replaced already if the answer to an earlier order was lost, or a backup was restored.
      verdict.refused = false;
      return create(request);
    });
}

/** Only an objection that the CA has stated is final. */
function explain(error: NodeJS.ErrnoException, { refused, busyMs }: Verdict, config: Config): OperatorError {
  const quoted = error.message.replace(/\s+/g, ' ').replace(/\.$/, '').slice(0, MAX_QUOTED);
  const cause = `${config.acme?.directory} gave no certificate: ${quoted}.`;
  if (busyMs !== undefined) return new CaUnavailable(`${cause} It is down or busy.`, busyMs);
  if (error.code === 'CERT_HAS_EXPIRED' || error.code === 'CERT_NOT_YET_VALID')
    return new CaUnavailable(`${cause} Check this machine's clock.`);
  if (!refused) return new CaUnavailable(`${cause} Check acme.directory, and for a private CA acme.ca.`);
  const way = config.proxy ? 'port 80 through the proxy' : 'TCP port 443';
  return new LastingError(
    `${cause} Check that each name leads to this machine, and that the CA can reach its ${way}.`,
  );
}
