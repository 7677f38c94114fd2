/** What any UAS checks before it acts on a request (RFC 3261 section 8.2). */
import { EDGE_LIMITS } from '../../../shared/base/limits.ts';
import type { Request } from './engine.ts';
import { Refusal } from './refusal.ts';

/** RFC 3261 section 25.1. */
const OPTION_TAG = /[\w.!%*+`'~-]+/g;

/** Without its parameters. Case and blanks mean nothing in it (RFC 3261 sections 7.3.1 and 25.1). */
export const mediaTypeOf = ({ headers }: Request): string =>
  (headers['content-type'] ?? '').replace(/;.*|\s/g, '').toLowerCase();

/** For a request outside any call. The embedded edge refuses the first two by itself; drachtio-server does not. */
export function validateRequest(request: Request): Refusal | undefined {
  if (Buffer.byteLength(request.raw ?? '') > EDGE_LIMITS.requestBytes) return new Refusal(513);
  // A request in a known dialog goes to that dialog, and never comes here.
  if (request.method !== 'REGISTER' && request.getParsedHeader('to').params.tag) return new Refusal(481);
  return validateExtensions(request);
}

/** RFC 3261 section 8.2.2.3. Sotto supports none. */
export function validateExtensions({ headers }: Request): Refusal | undefined {
  const required = headers.require?.match(OPTION_TAG);
  return required ? new Refusal(420, { unsupported: required.join(', ') }) : undefined;
}

/** RFC 3261 section 8.2.3. An INVITE without an offer asks for one, and a home has none of its own. */
export function validateOffer(request: Request): Refusal | undefined {
  if (request.body === '') return new Refusal(488);
  return mediaTypeOf(request) === 'application/sdp'
    ? undefined
    : new Refusal(415, { accept: 'application/sdp' });
}
