import { isUtf8 } from 'node:buffer';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { SipSyntaxError } from './errors.ts';
import { isRequestUri, parseAddress, parseVia, TOKEN, tagOf, type Via } from './grammar.ts';
import { type Head, readHead } from './head.ts';
import type { Header, SipRequest, SipResponse } from './message.ts';

/** What places a message in its transaction and dialog. A missing tag is empty. */
export interface Coordinates {
  /** The topmost. */
  via: Via;
  callId: string;
  fromTag: string;
  toTag: string;
  cseq: number;
  /** From CSeq, so a response has it too. */
  method: string;
}

export type ParsedRequest = SipRequest & Coordinates;
export type ParsedResponse = SipResponse & Coordinates;
export type ParsedMessage = ParsedRequest | ParsedResponse;

export const EMPTY_LINE = Buffer.from('\r\n\r\n');
const FOLD = /\r\n[ \t]+/g;
const CSEQ = new RegExp(`^(\\d+)[ \\t]+(${TOKEN})$`);
/** Wider than the `word` of RFC 3261 §25.1, because Call-IDs in base64 are common. */
const CALL_ID = /^[!-~]+$/;
const DIGITS = /^\d+$/;
/** RFC 3261 §8.1.1.5. */
const MAX_CSEQ = 2 ** 32 - 1;
/** RFC 3261 §20.22. */
const MAX_FORWARDS = 255;

function valid<T>(value: T | undefined | null | false): T {
  if (!value) throw new SipSyntaxError('bad-header');
  return value;
}

/** Checks every header that the edge or drachtio-srf reads. The others are opaque text. */
export function readCoordinates(headers: readonly Header[]): Coordinates {
  let via: Via | undefined;
  let callId: string | undefined;
  let fromTag: string | undefined;
  let toTag: string | undefined;
  let cseq: RegExpExecArray | undefined;
  for (const [name, value] of headers) {
    switch (name) {
      case 'Via': {
        const hop = valid(parseVia(value));
        via ??= hop;
        break;
      }
      case 'From':
        fromTag = tagOf(value);
        valid(fromTag !== undefined);
        break;
      case 'To':
        toTag = tagOf(value);
        valid(toTag !== undefined);
        break;
      case 'Call-ID':
        callId = valid(CALL_ID.test(value) && value);
        break;
      case 'CSeq':
        cseq = valid(CSEQ.exec(value));
        valid(Number(cseq[1]) <= MAX_CSEQ);
        break;
      case 'Contact':
        valid(value === '*' || parseAddress(value));
        break;
      case 'Route':
      case 'Record-Route':
        valid(value.includes('<') && parseAddress(value));
        break;
      case 'Max-Forwards':
        valid(DIGITS.test(value) && Number(value) <= MAX_FORWARDS);
        break;
    }
  }
  if (!via || !callId || !cseq?.[2] || fromTag === undefined || toTag === undefined) {
    throw new SipSyntaxError('missing-header');
  }
  return { via, callId, fromTag, toTag, cseq: Number(cseq[1]), method: cseq[2] };
}

/** RFC 3261 §18.3: without Content-Length the body is all that follows; with it, the excess is discarded. */
function messageLength({ contentLengths }: Head, bodyStart: number, available: number): number {
  const [declared] = contentLengths;
  if (declared === undefined) return available;
  if (contentLengths.length > 1 || !DIGITS.test(declared)) throw new SipSyntaxError('bad-length');
  return bodyStart + Number(declared);
}

function assemble(head: Head, bytes: Buffer, headEnd: number): ParsedMessage {
  const { start, headers } = head;
  const bodyStart = headEnd + EMPTY_LINE.length;
  const length = messageLength(head, bodyStart, bytes.length);
  const limit = start && 'status' in start ? EDGE_LIMITS.messageBytes : EDGE_LIMITS.requestBytes;
  if (length > limit) throw new SipSyntaxError('too-large');
  if (head.fault || !start) throw new SipSyntaxError(head.fault ?? 'bad-start-line');
  if (length > bytes.length || bodyStart > bytes.length) throw new SipSyntaxError('bad-length');
  if ('version' in start && start.version !== '2.0') throw new SipSyntaxError('bad-version');

  const isText = isUtf8(length === bytes.length ? bytes : bytes.subarray(0, length));
  if (!isText && !isUtf8(bytes.subarray(0, headEnd))) throw new SipSyntaxError('bad-encoding');
  const body = isText ? bytes.toString('utf8', bodyStart, length) : bytes.subarray(bodyStart, length);

  const { via, callId, fromTag, toTag, cseq, method } = readCoordinates(headers);
  if ('status' in start) {
    const { status, reason } = start;
    return { status, reason, headers, body, via, callId, fromTag, toTag, cseq, method };
  }
  if (!isRequestUri(start.uri)) throw new SipSyntaxError('bad-start-line');
  valid(method === start.method);
  return { uri: start.uri, headers, body, via, callId, fromTag, toTag, cseq, method };
}

/**
 * Parses one datagram, WebSocket message or frame of a stream. Lines are unfolded and names made canonical.
 * @throws {SipSyntaxError}
 */
export function parseMessage(bytes: Buffer): ParsedMessage {
  const found = bytes.indexOf(EMPTY_LINE);
  const headEnd = found < 0 ? bytes.length : found;
  // RFC 3261 §7.5: empty lines before the start line are ignored.
  const text = bytes.toString('utf8', 0, headEnd).replace(/^\r\n/, '').replace(FOLD, ' ');
  const head = readHead(text);
  try {
    return assemble(head, bytes, headEnd);
  } catch (error) {
    // RFC 3261 §17: neither a response nor an ACK is ever answered.
    if (error instanceof SipSyntaxError && !/^(?:SIP\/|ACK\s)/i.test(text)) error.answerable = head.headers;
    throw error;
  }
}
