/** What a browser may send to drachtio-server, which trusts its input more than the embedded edge does. */
import {
  type Header,
  headerValue,
  headerValues,
  isResponse,
  looseResponse,
  type OwnStatus,
  type ParsedMessage,
  parseMessage,
  type SipMessage,
  SipSyntaxError,
} from '../../edge/index.ts';

/** On each message that passes: which socket it came on. Only this process knows the values. */
export const SOCKET_HEADER = 'Sotto-Socket';

const METHODS = new Set([
  ...['ACK', 'BYE', 'CANCEL', 'INFO', 'INVITE', 'MESSAGE', 'NOTIFY'],
  ...['OPTIONS', 'PUBLISH', 'REFER', 'REGISTER', 'SUBSCRIBE', 'UPDATE'],
]);
/** A Route has the server forward a request unseen, and a Record-Route has it dial where the client says. */
const REMOVED = new Set(['route', 'record-route', SOCKET_HEADER.toLowerCase()]);

/** A message for the server, an answer for the client, or neither. */
export interface Verdict {
  pass?: SipMessage;
  answer?: SipMessage | undefined;
}

const refuse = (headers: readonly Header[] | undefined, status: OwnStatus): Verdict => ({
  answer: headers && looseResponse(headers, status, 'refused'),
});

export function filter(bytes: Buffer, socket: string): Verdict {
  let message: ParsedMessage;
  try {
    message = parseMessage(bytes);
  } catch (error) {
    if (error instanceof SipSyntaxError) return refuse(error.answerable, error.status);
    throw error;
  }
  const fault = faultOf(message);
  const headers = message.headers.filter(([name]) => !REMOVED.has(name.toLowerCase()));
  headers.push([SOCKET_HEADER, socket]);
  if (isResponse(message)) {
    // The server would forward a stray response to its second Via.
    return fault || headerValues(headers, 'Via').length > 1 ? {} : { pass: { ...message, headers } };
  }
  if (fault) return refuse(message.method === 'ACK' ? undefined : headers, fault);
  return { pass: { ...message, headers: headers.map(overPlainSocket) } };
}

function faultOf(message: ParsedMessage): OwnStatus | undefined {
  const { method, callId, fromTag, toTag, headers, body } = message;
  // It parts the fields of the control protocol, which escapes nothing.
  if ((callId + fromTag + toTag).includes('|')) return 400;
  if (typeof body !== 'string') return 415;
  if (!METHODS.has(method)) return 501;
  const opensDialog = method === 'INVITE' && (!isResponse(message) || Math.floor(message.status / 100) === 2);
  return opensDialog && (headerValue(headers, 'Contact') ?? '*') === '*' ? 400 : undefined;
}

/** The server refuses a Via that names another transport than the one it came over. */
const overPlainSocket = ([name, value]: Header): Header => [
  name,
  name === 'Via' ? value.replace(/^SIP\/2\.0\/WSS\b/i, 'SIP/2.0/WS') : value,
];
