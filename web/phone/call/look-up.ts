import type { Service } from '../../../shared/api/home.ts';
import type { Address } from '../../../shared/base/address.ts';
import { type Holder, verifyCertificate } from '../../../shared/call-keys/certificate.ts';
import type { HelloPsk } from '../../../shared/call-keys/hello-psk.ts';
import { beginLookup, LOOKUP_VERSION } from '../../../shared/call-keys/lookup.ts';
import { sealingKeyOf } from '../../../shared/federation/domain-document.ts';
import type { Mode } from '../../../shared/sealed-id/modes.ts';
import { LOOKUP_TYPE, REPLY_HEADER } from '../../../shared/sip/headers.ts';
import { Failure } from '../../base/failure.ts';
import { lookupMode } from '../home/usable-modes.ts';
import { uriOf } from '../sip/connection.ts';
import { sendRequest } from '../sip/request.ts';
import { failureOfStatus } from '../sip/status.ts';
import type { CallDependencies } from './dependencies.ts';

/** Asks the target's home for their keys. What comes back may be a decoy, and nothing shows whether it is. */
export async function lookUp(
  { connection, documents, pseudonyms }: CallDependencies,
  target: Address,
  mode: Mode,
  service: Service,
): Promise<{ holder: Holder; psk: HelloPsk }> {
  const document = await documents.pinned(target.domain, service.now);
  if (document.lookup !== LOOKUP_VERSION) throw new Failure('other_release');
  const key = sealingKeyOf(document, 'ecies', service.now);
  if (!key) throw new Failure('mode_not_offered');
  const { question, open } = await beginLookup(target.domain, key);
  const request = { method: 'MESSAGE', body: question };
  const { from, to } = await pseudonyms.forRequest(lookupMode(mode, service.modes), service, target, request);
  const response = await sendRequest(connection, {
    method: 'MESSAGE',
    uri: uriOf(to),
    from,
    to,
    body: { contentType: LOOKUP_TYPE, contentDisposition: 'render', content: question },
  });
  if (response.statusCode !== 200) throw failureOfStatus(response.statusCode ?? 0);
  const { certificate, ...psk } = await open(response.getHeader(REPLY_HEADER) ?? '', to.user);
  const holder = await verifyCertificate(certificate, document, service.now);
  if (holder.address.user !== target.user) throw new Failure('certificate_invalid');
  return { holder, psk };
}
