// Valid SIP that drachtio-srf would misread, drop or throw on stops here.

import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { OwnStatus } from '../syntax/build.ts';
import { knownName } from '../syntax/header-names.ts';
import { type Content, type Header, headerValue, headerValues } from '../syntax/message.ts';
import type { ParsedMessage, ParsedRequest } from '../syntax/parse.ts';
import { remoteTarget } from './dialog.ts';

const LINE_SEPARATORS = /[\u2028\u2029]/g;

/** drachtio-srf unescapes names, reading `%46rom` as From, and looks them up in a plain object. */
const isMisreadName = (name: string) => !knownName(name) && /%|^(?:constructor|__proto__)$/i.test(name);

const isMisspeltVia = (header: Header) => header[0] === 'Via' && !header[1].startsWith('SIP');

/** Removes what a UAS may ignore (RFC 3261 §8.2.2) and drachtio-srf cannot read, and respells what it cannot. */
export function tidy(message: ParsedMessage): void {
  if (message.headers.some((header) => isMisreadName(header[0]))) {
    message.headers = message.headers.filter((header) => !isMisreadName(header[0]));
  }
  // A Via's "SIP" may be in any case (RFC 3261 §7.3.1), but drachtio-srf throws on all but one.
  if (message.headers.some(isMisspeltVia)) {
    message.headers = message.headers.map((one) =>
      isMisspeltVia(one) ? ['Via', `SIP${one[1].slice(3)}`] : one,
    );
  }
  if ('reason' in message) message.reason = message.reason.replace(LINE_SEPARATORS, ' ');
}

/** The control protocol is UTF-8 text, and a body that it would alter is better refused. */
export function isDeliverable({ headers, body }: Content): boolean {
  return (
    typeof body === 'string' &&
    (headerValue(headers, 'Content-Type')?.length ?? 0) <= EDGE_LIMITS.contentTypeLength
  );
}

/** The status with which the edge answers a request that the application must not see. */
export function statusForInvalid(request: ParsedRequest): OwnStatus | undefined {
  // RFC 3261 §8.2.2.1.
  if (!/^(?:sips?|tel):/i.test(request.uri)) return 416;
  if (!isDeliverable(request)) return 415;
  const contacts = headerValues(request.headers, 'Contact');
  // RFC 3261 §10.2.2.
  if (contacts.includes('*') && (request.method !== 'REGISTER' || contacts.length > 1)) return 400;
  // RFC 3261 §8.1.1.8.
  const opensDialog = request.method === 'INVITE' && !request.toTag;
  return opensDialog && (contacts.length !== 1 || !remoteTarget(request)) ? 400 : undefined;
}
