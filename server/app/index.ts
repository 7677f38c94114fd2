/** The server's public entry: all that is needed to make and run a domain in this process, and to talk SIP to it. */

export { loadAddon } from '../base/addon.ts';
export { builtPath } from '../base/built-files.ts';
export {
  type Certified,
  createAuthority,
  issueCertificate,
  type KeyType,
} from '../base/certificates/authority.ts';
export { Closers, type Defer } from '../base/closers.ts';
export { portsFrom } from '../base/config/config.ts';
export { OperatorError } from '../base/errors.ts';
export { HASHES } from '../base/hashes.ts';
export { createLog, type Log } from '../base/log.ts';
export { type Domain, initDomain, openDomain } from '../home/domain.ts';
export { channelKeysOf } from '../home/keys/channel-keys.ts';
export { openKeyring } from '../home/keys/keyring.ts';
export { createOpener } from '../home/keys/opener.ts';
export {
  type Endpoint,
  generateRelayKey,
  isRelayAvailable,
  mintTurnCredential,
  type Relay,
  type RelayConfig,
  type RelayNetwork,
  startRelay,
} from '../relay/addon/relay.ts';
export { allocate, overUdp } from '../relay/client/turn-client.ts';
export { formatToken, homeOf } from '../relay/token.ts';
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
} from '../sip/edge/index.ts';
export { type Service, type ServiceOptions, startService } from './service/service.ts';
