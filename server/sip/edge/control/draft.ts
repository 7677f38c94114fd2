import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { SipSyntaxError } from '../syntax/errors.ts';
import { isRequestUri } from '../syntax/grammar.ts';
import { readHead } from '../syntax/head.ts';
import type { SipMessage } from '../syntax/message.ts';

/**
 * Reads a skeleton message from the application. drachtio-srf does not check values for CR or LF, so a bare
 * one, a folded line or a repeated single header is taken for an injection, and so is a wrong length.
 * @throws {SipSyntaxError}
 */
export function parseDraft(text: string): SipMessage {
  if (Buffer.byteLength(text) > EDGE_LIMITS.messageBytes) throw new SipSyntaxError('too-large');
  const end = text.indexOf('\r\n\r\n');
  if (end < 0) throw new SipSyntaxError('bad-length');
  const { start, headers, contentLengths, fault } = readHead(text.slice(0, end));
  if (fault || !start) throw new SipSyntaxError(fault ?? 'bad-start-line');

  // drachtio-srf counts the characters of a string, and the bytes of a Buffer.
  const body = text.slice(end + 4);
  const declared = Number(contentLengths.at(-1));
  if (declared !== body.length && declared !== Buffer.byteLength(body))
    throw new SipSyntaxError('bad-length');

  if ('status' in start) return { status: start.status, reason: start.reason, headers, body };
  if (!isRequestUri(start.uri)) throw new SipSyntaxError('bad-start-line');
  return { method: start.method, uri: start.uri, headers, body };
}
