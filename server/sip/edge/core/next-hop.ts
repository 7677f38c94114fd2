import { type Flow, type Hop, MissingFlow, type Network, type Transport } from '../base/flow.ts';
import { addressUri, parseUri, type SipUri, uriParam } from '../syntax/grammar.ts';
import { headerValue, type SipRequest } from '../syntax/message.ts';
import { RefusedError } from './application.ts';
import { userOf } from './registrations.ts';

/** RFC 3261 §19.1.2 and RFC 7118 §5.5. */
const DEFAULT_PORTS: Record<Transport, number> = { udp: 5060, tcp: 5060, tls: 5061, ws: 80, wss: 443 };

/** RFC 3263 §4.1 without its DNS steps. A `sips` URI never yields a transport in the clear. */
function transportOf(uri: SipUri, fallback: Transport): Transport | undefined {
  const named = uriParam(uri, 'transport') ?? (uri.secure ? 'tls' : fallback);
  if (named === 'tls' || named === 'wss') return named;
  if (named === 'tcp') return uri.secure ? 'tls' : named;
  if (named === 'ws') return uri.secure ? 'wss' : named;
  return named === 'udp' && !uri.secure ? named : undefined;
}

const isDiallable = (transport: Transport): transport is Hop['transport'] => !transport.startsWith('ws');

/** The flow for a request outside any dialog: by the application's next hop, else as in RFC 3261 §8.1.2. */
export function firstFlow(network: Network, request: SipRequest, nextHop: string, now: number): Flow {
  const route = headerValue(request.headers, 'Route');
  const uri = route && !nextHop ? addressUri(route) : parseUri(nextHop || request.uri);
  const transport = uri && transportOf(uri, 'udp');
  if (!uri || !transport) throw new RefusedError('bad-next-hop');
  const port = uri.port ?? DEFAULT_PORTS[transport];

  // Only a next hop can name an accepted flow. A Request-URI is often a Contact, which the client wrote.
  const outbound = nextHop !== '' && uriParam(uri, 'ob') !== undefined;
  if (!outbound && isDiallable(transport)) return network.dial({ transport, host: uri.host, port });
  const flow = nextHop ? network.accepted(transport, uri.host, port) : undefined;
  // A port that one client has left can be taken by another, so the connection must have registered this user.
  if (flow && (!flow.reliable || flow.isRegistered(userOf(parseUri(request.uri)) ?? '', now))) return flow;
  return new MissingFlow(transport, uri.host, port, false);
}

/** What replaces a dialog's closed connection. Only a browser can reopen a WebSocket, and TLS stays TLS. */
export function replacementFlow(network: Network, closed: Flow, uri: SipUri | undefined): Flow | undefined {
  const transport = uri && transportOf(uri, closed.transport);
  if (!uri || !transport || closed.isWebSocket || !isDiallable(transport)) return undefined;
  if (closed.transport === 'tls' && transport !== 'tls') return undefined;
  return network.dial({ transport, host: uri.host, port: uri.port ?? DEFAULT_PORTS[transport] });
}
