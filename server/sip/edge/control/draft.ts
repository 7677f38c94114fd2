import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { SipSyntaxError } from '../syntax/errors.ts';
import { isRequestUri } from '../syntax/grammar.ts';
import { addHeader, type Head, readHead } from '../syntax/head.ts';
import type { Content, SipMessage, SipRequest } from '../syntax/message.ts';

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

interface Skeleton {
  headers?: Record<string, string>;
  body?: string;
}

/**
 * The same checks, for the skeleton of an application in this process.
 * @throws {SipSyntaxError}
 */
export function draftContent({ headers = {}, body = '' }: Skeleton): Content {
  const head: Head = { start: undefined, headers: [], contentLengths: [], fault: undefined };
  let size = Buffer.byteLength(body);
  for (const [name, value] of Object.entries(headers)) {
    addHeader(head, name, value);
    size += name.length + Buffer.byteLength(value);
  }
  if (size > EDGE_LIMITS.messageBytes) throw new SipSyntaxError('too-large');
  if (head.fault) throw new SipSyntaxError(head.fault);
  return { headers: head.headers, body };
}

/** @throws {SipSyntaxError} */
export function draftRequest(method: string, uri: string, skeleton: Skeleton): SipRequest {
  if (!isRequestUri(uri)) throw new SipSyntaxError('bad-start-line');
  const { headers, body } = draftContent(skeleton);
  return { method, uri, headers, body };
}
