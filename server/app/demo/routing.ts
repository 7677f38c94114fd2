/** The rules of a stateless, record-routing proxy (RFC 3261 §16.11), without sockets. */
import { createHash } from 'node:crypto';
import {
  type Header,
  headerValue,
  type ParsedRequest,
  type ParsedResponse,
  param,
  parseAddress,
  parseUri,
  parseVia,
  type SipMessage,
} from '../../sip/edge/index.ts';

export interface Endpoint {
  host: string;
  port: number;
}

/** A domain that the proxy serves, and where it listens for TLS. */
export interface Neighbour extends Endpoint {
  domain: string;
}

export interface Routes {
  self: Endpoint;
  neighbours: Neighbour[];
}

/** Send `message` to a neighbour, or back on the connection of that number. */
export interface Delivery {
  to: Neighbour | number;
  message: SipMessage;
}

/** RFC 3261 §16.6 step 3. */
const MAX_FORWARDS = 70;
/** RFC 3261 §8.2.6.2. */
const COPIED = new Set(['Via', 'From', 'To', 'Call-ID', 'CSeq']);

const isAt = (place: { host: string; port: number | undefined } | undefined, { host, port }: Endpoint) =>
  place?.host === host && place.port === port;

/** The same for a request, its retransmissions, its CANCEL and the ACK of its failure. */
const transactionHash = ({ via, callId, cseq }: ParsedRequest) =>
  createHash('sha256').update(`${via.branch} ${callId} ${cseq}`).digest().toString('hex', 0, 12);

function refuse(
  request: ParsedRequest,
  connection: number,
  status: number,
  reason: string,
): Delivery | undefined {
  if (request.method === 'ACK') return undefined;
  const tag = request.toTag ? '' : `;tag=${transactionHash(request)}`;
  const headers = request.headers
    .filter(([name]) => COPIED.has(name))
    .map(([name, value]): Header => [name, name === 'To' ? value + tag : value]);
  return { to: connection, message: { status, reason, headers, body: '' } };
}

/** A new request names a domain; one inside a dialog names the Contact of that domain's server. */
export function routeRequest(
  request: ParsedRequest,
  connection: number,
  routes: Routes,
): Delivery | undefined {
  const { method, uri, body, toTag } = request;
  const target = parseUri(uri);
  const to = routes.neighbours.find((next) => target?.host === next.domain || isAt(target, next));
  if (!to) return refuse(request, connection, 403, 'Forbidden');
  const hopsLeft = Number(headerValue(request.headers, 'Max-Forwards') ?? MAX_FORWARDS);
  if (hopsLeft === 0) return refuse(request, connection, 483, 'Too Many Hops');

  const self = `${routes.self.host}:${routes.self.port}`;
  const isOwnRoute = ([name, value]: Header) =>
    name === 'Route' && isAt(parseUri(parseAddress(value)?.uri ?? ''), routes.self);
  // The Via is all the memory there is: it brings the connection's number back in each response.
  const headers: Header[] = [
    ['Via', `SIP/2.0/TLS ${self};branch=z9hG4bK${transactionHash(request)};connection=${connection}`],
    ...request.headers.filter((header) => header[0] !== 'Max-Forwards' && !isOwnRoute(header)),
    ['Max-Forwards', String(hopsLeft - 1)],
  ];
  if (method === 'INVITE' && !toTag) headers.unshift(['Record-Route', `<sip:${self};transport=tls;lr>`]);
  return { to, message: { method, uri, headers, body } };
}

export function routeResponse(response: ParsedResponse, { self }: Routes): Delivery | undefined {
  const { status, reason, body, via } = response;
  const top = response.headers.findIndex(([name]) => name === 'Via');
  const headers = response.headers.toSpliced(top, 1);
  if (!isAt(via, self) || !parseVia(headerValue(headers, 'Via') ?? '')) return undefined;
  return { to: Number(param(via.params, 'connection')), message: { status, reason, headers, body } };
}
