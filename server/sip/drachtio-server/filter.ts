/** What a browser may send to drachtio-server, which trusts its input more than the embedded edge does. */
import {
  type Header,
  headerValue,
  headerValues,
  isResponse,
  looseResponse,
  type OwnStatus,
  type ParsedMessage,
  parseAddress,
  parseMessage,
  parseUri,
  type SipMessage,
  SipSyntaxError,
} from '../edge/index.ts';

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
    return fault || headerValues(headers, 'Via').length > 1
      ? {}
      : { pass: { ...message, headers: headers.map(leadingNowhere) } };
  }
  if (fault) return refuse(message.method === 'ACK' ? undefined : headers, fault);
  // The Contact of a REGISTER is only repeated to its sender.
  const safe = message.method === 'REGISTER' ? headers : headers.map(leadingNowhere);
  return { pass: { ...message, headers: safe.map(overPlainSocket) } };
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

/** Once a socket has closed, the server would dial its Contact. This one cannot resolve (RFC 7118 appendix B.1). */
function leadingNowhere([name, value]: Header): Header {
  if (name !== 'Contact') return [name, value];
  const user = parseUri(parseAddress(value)?.uri ?? '')?.user.replace(/[^\w.!~*'()+$&=%-]/g, '');
  return [name, `<sip:${user ? `${user}@` : ''}sotto.invalid;transport=ws>`];
}

/**
 * The server refuses a Via that names another transport than the one it came over. And a response is to go to
 * the source's own address and port, whatever the Via says (RFC 3261 section 18.2.2, RFC 3581 section 4).
 */
function overPlainSocket([name, value]: Header): Header {
  if (name !== 'Via') return [name, value];
  const plain = value.replace(/^SIP\/2\.0\/WSS\b/i, 'SIP/2.0/WS');
  return [name, `${plain.replace(/;\s*(?:maddr|received|rport)\b[^;]*/gi, '')};rport`];
}
