export type { Flow, Hop } from './base/flow.ts';
export { draftContent, draftRequest } from './control/draft.ts';
export { type Application, RefusedError, type Sent } from './core/application.ts';
export type { Core } from './core/core.ts';
export { type Edge, type EdgeOptions, startEdge } from './edge.ts';
export { OverloadGuard } from './load/overload-guard.ts';
export type { PendingConnections } from './load/pending-connections.ts';
export { SourceRate } from './load/source-rate.ts';
export { looseResponse, type OwnStatus, responseHeaders } from './syntax/build.ts';
export { SipSyntaxError } from './syntax/errors.ts';
export { StreamFramer } from './syntax/framer.ts';
export { param, parseAddress, parseUri, parseVia } from './syntax/grammar.ts';
export { canonicalName } from './syntax/header-names.ts';
export {
  type Header,
  headerValue,
  headerValues,
  isResponse,
  type SipMessage,
  serializeMessage,
} from './syntax/message.ts';
export { type ParsedMessage, type ParsedRequest, type ParsedResponse, parseMessage } from './syntax/parse.ts';
export { allowsClientAuth } from './transport/client-certificates.ts';
export type { Dial, Place } from './transport/environment.ts';
export {
  acceptUpgrade,
  type Carry,
  refuseUpgrade,
  type SipSocket,
  SUBPROTOCOL,
} from './transport/websocket.ts';
