export { type Edge, type EdgeOptions, startEdge } from './edge.ts';
export type { Hop } from './flow.ts';
export { limits } from './limits.ts';
export { Guard } from './load/guard.ts';
export type { Lobby } from './load/lobby.ts';
export { networkOf, type Spared, Tally, withoutZone } from './load/source.ts';
export { looseResponse, type OwnStatus, responseHeaders } from './sip/build.ts';
export { SipSyntaxError } from './sip/errors.ts';
export { StreamFramer } from './sip/framer.ts';
export { param, parseAddress, parseUri, parseVia } from './sip/grammar.ts';
export {
  type Header,
  headerValue,
  headerValues,
  isResponse,
  type SipMessage,
  serializeMessage,
} from './sip/message.ts';
export { type ParsedMessage, type ParsedRequest, type ParsedResponse, parseMessage } from './sip/parse.ts';
export { allowsClientAuth } from './transport/client-certificates.ts';
export type { Dial, Place } from './transport/environment.ts';
export { acceptUpgrade, refuseUpgrade, SUBPROTOCOL } from './transport/websocket.ts';
