import { randomUUID } from 'node:crypto';
import { HELLO_TAG_HEADER } from '../../../shared/sip/headers.ts';
import type { Headers, Request } from '../../sip/protocol/engine.ts';
import { type Party, uriOf } from '../../sip/protocol/party.ts';

/**
 * The headers that begin a request which is sent on. Of the original's headers, only the hello's tag is copied.
 * The Call-ID and CSeq are set here because those of drachtio-server would link a domain's calls to each other.
 */
export function dialogHeaders({ method, headers }: Request, from: Party, to: Party): Headers {
  const tag = headers[HELLO_TAG_HEADER.toLowerCase()] ?? '';
  return {
    from: `<${uriOf(from)}>;tag=${randomUUID().slice(-12)}`,
    to: `<${uriOf(to)}>`,
    'call-id': randomUUID(),
    cseq: `1 ${method}`,
    ...(/^[\w-]{22}$/.test(tag) && { [HELLO_TAG_HEADER]: tag }),
  };
}
