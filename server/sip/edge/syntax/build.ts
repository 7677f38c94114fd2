import { param, tagOf, type Via, withoutParams } from './grammar.ts';
import type { Header, SipRequest, SipResponse } from './message.ts';

/** The responses that the edge makes by itself, RFC 3261 §21. */
const REASONS = {
  100: 'Trying',
  200: 'OK',
  400: 'Bad Request',
  408: 'Request Timeout',
  410: 'Gone',
  415: 'Unsupported Media Type',
  416: 'Unsupported URI Scheme',
  481: 'Call/Transaction Does Not Exist',
  482: 'Loop Detected',
  487: 'Request Terminated',
  491: 'Request Pending',
  500: 'Server Internal Error',
  501: 'Not Implemented',
  502: 'Bad Gateway',
  503: 'Service Unavailable',
  504: 'Server Time-out',
  505: 'Version Not Supported',
  513: 'Message Too Large',
} as const;

export type OwnStatus = keyof typeof REASONS;

/** RFC 3261 §8.2.6.2: what a response copies from its request. */
export const COPIED_HEADERS: ReadonlySet<string> = new Set(['Via', 'From', 'To', 'Call-ID', 'CSeq']);

/** RFC 3261 §8.1.1.6. */
export const MAX_FORWARDS: Header = ['Max-Forwards', '70'];

/** `newTag` is added to To, so it must be empty if the request had one. */
export function responseHeaders(request: readonly Header[], newTag: string): Header[] {
  const headers: Header[] = [];
  for (const header of request) {
    if (header[0] === 'To' && newTag) headers.push(['To', `${header[1]};tag=${newTag}`]);
    else if (COPIED_HEADERS.has(header[0])) headers.push(header);
  }
  return headers;
}

export function ownResponse(request: readonly Header[], status: OwnStatus, newTag: string): SipResponse {
  return { status, reason: REASONS[status], headers: responseHeaders(request, newTag), body: '' };
}

/** For a request whose To has not been read, and which may lack what a response needs. */
export function looseResponse(request: readonly Header[], status: OwnStatus, tag: string) {
  const tagged = request.some(([name, value]) => name === 'To' && tagOf(value));
  const response = ownResponse(request, status, tagged ? '' : tag);
  const names = new Set(response.headers.map(([name]) => name));
  return names.size === COPIED_HEADERS.size ? response : undefined;
}

/** The CANCEL of an INVITE (RFC 3261 §9.1), or with the response's To, the ACK of its failure (§17.1.1.3). */
export function siblingRequest(invite: SipRequest, method: 'ACK' | 'CANCEL', to?: string): SipRequest {
  const headers: Header[] = [];
  for (const header of invite.headers) {
    const [name, value] = header;
    if (name === 'CSeq') headers.push([name, `${Number.parseInt(value, 10)} ${method}`]);
    else if (name === 'To') headers.push([name, to ?? value]);
    else if (COPIED_HEADERS.has(name) || name === 'Route' || name === 'Max-Forwards') headers.push(header);
  }
  return { method, uri: invite.uri, headers, body: '' };
}

/** Writes the true source into the topmost Via (RFC 3261 §18.2.1, RFC 3581 §4), over any claim of the sender's. */
export function stampVia(headers: Header[], via: Via, address: string, port: number): void {
  const mayClaim = /rport|received/i.test(via.params);
  if (!mayClaim && via.host === address) return;
  const rport = mayClaim && param(via.params, 'rport') !== undefined ? `;rport=${port}` : '';
  const params = mayClaim ? withoutParams(via.params, 'rport', 'received') : via.params;
  const index = headers.findIndex((header) => header[0] === 'Via');
  const value = headers[index]?.[1] ?? '';
  const sentBy = value.slice(0, value.length - via.params.length);
  headers[index] = ['Via', `${sentBy}${params}${rport};received=${address}`];
}
