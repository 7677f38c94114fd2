/** Names are in their long form and usual capitalisation, so `===` compares the well-known ones. */
export type Header = readonly [name: string, value: string];

export interface Content {
  headers: Header[];
  /** Text when the bytes are valid UTF-8, which encodes back to the same bytes; otherwise the bytes. */
  body: string | Buffer;
}

export interface SipRequest extends Content {
  method: string;
  uri: string;
}

export interface SipResponse extends Content {
  status: number;
  reason: string;
}

export type SipMessage = SipRequest | SipResponse;

export function isResponse(message: SipMessage): message is SipResponse {
  return 'status' in message;
}

export function headerValue(headers: readonly Header[], name: string): string | undefined {
  for (const header of headers) if (header[0] === name) return header[1];
  return undefined;
}

export function headerValues(headers: readonly Header[], name: string): string[] {
  const values = [];
  for (const header of headers) if (header[0] === name) values.push(header[1]);
  return values;
}

/** RFC 3261 §7. Content-Length is never among `headers`: it is always counted from the body. */
function serializeHead(message: SipMessage): string {
  let head = isResponse(message)
    ? `SIP/2.0 ${message.status} ${message.reason}\r\n`
    : `${message.method} ${message.uri} SIP/2.0\r\n`;
  for (const header of message.headers) head += `${header[0]}: ${header[1]}\r\n`;
  return `${head}Content-Length: ${Buffer.byteLength(message.body)}\r\n\r\n`;
}

/** The message as text, which is exact unless its body is binary. */
export function messageText(message: SipMessage): string {
  return serializeHead(message) + message.body.toString();
}

/** The message ready for a socket, with its body exact to the byte. */
export function serializeMessage(message: SipMessage): string | Buffer {
  if (typeof message.body === 'string') return messageText(message);
  return Buffer.concat([Buffer.from(serializeHead(message)), message.body]);
}
