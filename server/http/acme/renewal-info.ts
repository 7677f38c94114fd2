/** Asks the CA when it would like a certificate renewed (RFC 9773), which is early if it means to revoke it. */
import { X509Certificate } from 'node:crypto';
import acme from 'acme-client';
import forge from 'node-forge';
import { z } from 'zod';
import type { Certified } from '../../base/certificates/authority.ts';
import { readAuthorities } from '../../base/certificates/certificates.ts';
import { validityOf } from '../../base/certificates/renewing-certificate.ts';
import type { Advice } from '../../base/certificates/sources.ts';
import type { Order } from './acme.ts';
import { beginRequests, dateOf, retryAfterMs } from './acme-requests.ts';

const { asn1 } = forge;
type Node = forge.asn1.Asn1;

const AUTHORITY_KEY_IDENTIFIER = asn1.oidToDer('2.5.29.35').getBytes();

const time = z.string().transform(Date.parse).pipe(z.number());
const schema = z.object({
  suggestedWindow: z.object({ start: time, end: time }).refine(({ start, end }) => start < end),
});

const partsOf = (node?: Node): Node[] => (Array.isArray(node?.value) ? node.value : []);
const tagged = (tag: number, nodes: Node[]) =>
  nodes.find(({ tagClass, type }) => tagClass === asn1.Class.CONTEXT_SPECIFIC && type === tag);
const base64url = ({ value }: Node) => Buffer.from(value as string, 'binary').toString('base64url');

/** The issuer's key identifier and the serial number (section 4.1). Node does not give the first. */
export function certificateId(pem: string): string | undefined {
  const fields = partsOf(partsOf(asn1.fromDer(new X509Certificate(pem).raw.toString('binary')))[0]);
  const extensions = partsOf(partsOf(tagged(3, fields))[0]).map(partsOf);
  const content = extensions.find(([oid]) => oid?.value === AUTHORITY_KEY_IDENTIFIER)?.at(-1)?.value;
  const keyId = content && tagged(0, partsOf(asn1.fromDer(content as string)));
  const serial = fields[1];
  return keyId && serial ? `${base64url(keyId)}.${base64url(serial)}` : undefined;
}

/** A CA that is away, lacks the extension or answers nonsense gives no window. */
export async function askAdvice(order: Order, current: Certified, stopped: AbortSignal): Promise<Advice> {
  const { folder, settings } = order;
  beginRequests(await readAuthorities(folder, settings.ca, 'acme.ca'), stopped);
  const get = (url: string) => acme.axios.get(url, { validateStatus: null }).catch(() => undefined);

  const directory = await get(settings.directory);
  const date = directory ? dateOf(directory) : Date.now();
  const [base, id] = [directory?.data?.renewalInfo, certificateId(current.cert)];
  if (typeof base !== 'string' || !id || validityOf(current).to <= date) return { date };

  const answer = await get(`${base.replace(/\/$/, '')}/${id}`);
  const window = answer?.status === 200 ? schema.safeParse(answer.data).data?.suggestedWindow : undefined;
  return { date, id, window, askAgainMs: answer && retryAfterMs(answer) };
}
