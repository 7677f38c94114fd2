// Completes the application's skeleton messages with what only the edge knows.

import type { Network, Transport } from '../base/flow.ts';
import { COPIED_HEADERS, MAX_FORWARDS } from '../syntax/build.ts';
import {
  addressUri,
  hostPort,
  parseAddress,
  parseUri,
  splitList,
  tagOf,
  uriParam,
} from '../syntax/grammar.ts';
import { type Content, type Header, headerValue, type SipRequest } from '../syntax/message.ts';
import { randomToken } from '../syntax/random.ts';

/** RFC 3261 §7.3.1: these are not lists, so each value needs a line of its own. */
const AUTHENTICATION = new Set([
  'WWW-Authenticate',
  'Proxy-Authenticate',
  'Authorization',
  'Proxy-Authorization',
]);
const SCHEME = /^[\w-]+[ \t]+[^\s=]/;
const SIPS = /(?:^|<)sips:/i;
/** RFC 3261 §20 table 2, RFC 3311 §7, RFC 3515 §2.2 and RFC 6665 §8.1: requests that need a Contact. */
export const NEEDS_CONTACT: ReadonlySet<string> = new Set([
  'INVITE',
  'UPDATE',
  'REFER',
  'SUBSCRIBE',
  'NOTIFY',
]);

/** The edge's own address on one transport. */
export class LocalAddress {
  readonly #transport: Transport;
  readonly #hostPort: string;

  constructor(network: Network, transport: Transport) {
    this.#transport = transport;
    const shared = transport === 'tls' ? network.advertisedTls : undefined;
    this.#hostPort = hostPort(
      shared?.host ?? network.advertisedHost,
      shared?.port ?? network.ports[transport],
    );
  }

  get contact(): string {
    return `<sip:${this.#hostPort};transport=${this.#transport}>`;
  }

  /** RFC 3261 §12.1.1: a dialog that was asked for with a SIPS URI gets one. */
  contactFor({ uri, headers }: SipRequest): string {
    const hop = headerValue(headers, 'Record-Route') ?? headerValue(headers, 'Contact') ?? '';
    const secure =
      (this.#transport === 'tls' || this.#transport === 'wss') && (SIPS.test(uri) || SIPS.test(hop));
    return secure ? this.contact.replace('sip:', 'sips:') : this.contact;
  }

  get from(): string {
    return `<sip:${this.#hostPort}>`;
  }

  /** RFC 3261 §18.1.1, RFC 3581 §3. */
  via(branch: string): Header {
    const rport = this.#transport === 'udp' ? ';rport' : '';
    return ['Via', `SIP/2.0/${this.#transport.toUpperCase()} ${this.#hostPort}${rport};branch=${branch}`];
  }

  /**
   * In drachtio's protocol the host `localhost` stands for the edge. A From that has its tag is complete,
   * and means the domain of that name.
   */
  substitute(value: string, role: 'From' | 'Contact'): string {
    const address = value.includes('localhost') ? parseAddress(value) : undefined;
    const uri = address && parseUri(address.uri);
    if (!address || uri?.host !== 'localhost' || uri.port || /;tag=/i.test(address.params)) return value;
    const user = uri.user ? `${uri.user}@` : '';
    const transport = role === 'Contact' ? `;transport=${this.#transport}` : '';
    const params = transport ? uri.params.replace(/;transport=[^;]*/i, '') : uri.params;
    const name = value.slice(0, Math.max(0, value.lastIndexOf(`<${address.uri}>`)));
    return `${name}<${uri.secure ? 'sips' : 'sip'}:${user}${this.#hostPort}${transport}${params}>${address.params}`;
  }
}

/** Undoes drachtio-srf's joining of repeated headers: a new value starts wherever a scheme does. */
function splitChallenges(joined: string): string[] {
  const challenges: string[] = [];
  for (const item of splitList(joined)) {
    challenges.push(challenges.length === 0 || SCHEME.test(item) ? item : `${challenges.pop()}, ${item}`);
  }
  return challenges;
}

/** Appends the draft's headers but those that the edge owns, `contact` if it has none, and a type for SDP. */
export function appendDraft(headers: Header[], draft: Content, local: LocalAddress, contact?: string): void {
  for (const header of draft.headers) {
    const [name, value] = header;
    if (COPIED_HEADERS.has(name) || name === 'Max-Forwards') continue;
    if (AUTHENTICATION.has(name)) for (const one of splitChallenges(value)) headers.push([name, one]);
    else headers.push(name === 'Contact' ? [name, local.substitute(value, name)] : header);
  }
  if (contact && !headerValue(draft.headers, 'Contact')) headers.push(['Contact', contact]);
  if (!headerValue(draft.headers, 'Content-Type') && draft.body.toString().startsWith('v=0')) {
    headers.push(['Content-Type', 'application/sdp']);
  }
}

export function maxForwards(draft: Content): Header {
  return draft.headers.find((header) => header[0] === 'Max-Forwards') ?? MAX_FORWARDS;
}

/** A request outside any dialog, RFC 3261 §8.1.1. */
export function composeRequest(draft: SipRequest, local: LocalAddress, branch: string): SipRequest {
  const { method, uri, body } = draft;
  const given = (name: string) => headerValue(draft.headers, name);
  const from = local.substitute(given('From') ?? local.from, 'From');
  const headers: Header[] = [
    local.via(branch),
    maxForwards(draft),
    ['From', tagOf(from) ? from : `${from};tag=${randomToken()}`],
    ['To', given('To') ?? `<${uri}>`],
    ['Call-ID', given('Call-ID') ?? randomToken() + randomToken()],
    ['CSeq', `${Number.parseInt(given('CSeq') ?? '1', 10)} ${method}`],
  ];
  appendDraft(headers, draft, local, NEEDS_CONTACT.has(method) ? local.contact : undefined);
  return { method, uri, headers, body };
}

/** The Request-URI and Route values inside a dialog, RFC 3261 §12.2.1.1. */
export function dialogRoute(target: string, routeSet: readonly string[]): [string, readonly string[]] {
  const [first = ''] = routeSet;
  const router = addressUri(first);
  if (!router || uriParam(router, 'lr') !== undefined) return [target, routeSet];
  return [parseAddress(first)?.uri ?? target, [...routeSet.slice(1), `<${target}>`]];
}
