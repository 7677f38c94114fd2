/** The server's public entry: all that is needed to make and run a domain in this process, and to talk SIP to it. */
export { Closers, type Defer } from './closers.ts';
export { type Certified, createAuthority, issueCertificate, type KeyType } from './domain/authority.ts';
export { type Domain, initDomain, openDomain } from './domain/domain.ts';
export {
  headerValue,
  headerValues,
  isResponse,
  type ParsedRequest,
  type ParsedResponse,
  parseAddress,
  parseMessage,
  StreamFramer,
  startEdge,
} from './edge/index.ts';
export { OperatorError } from './errors.ts';
export { HASHES } from './hashes.ts';
export { createLog, type Log } from './log.ts';
export { createOpener } from './native/index.ts';
export {
  type Endpoint,
  generateRelayKey,
  isRelayAvailable,
  mintTurnCredential,
  type Relay,
  type RelayConfig,
  type RelayNetwork,
  startRelay,
} from './native/relay.ts';
export { type Mode as TestbedMode, openTestbed } from './native/testbed.ts';
export { allocate, overUdp } from './relay/client/turn-client.ts';
export { type Service, type ServiceOptions, startService } from './service.ts';
