/** What a client and its home agree on. `docs/protocol.md` describes each route and header. */
import type { PublicKeys } from '../call-keys/account-keys.ts';
import type { Mode } from '../sealed-id/modes.ts';

export const ROUTES = {
  /** GET: `Service`. */
  service: '/api/v1/service',
  /** POST `{token}`: `{address}`. It does not use the invitation up. */
  invitation: '/api/v1/invitations/lookup',
  /** POST `{token, record, device}`, as in a `Renewal`: `DeviceCredentials`. */
  accept: '/api/v1/invitations/accept',
  /** POST `{user, proof, device}`: `DeviceCredentials`, of a new device. */
  signIn: '/api/v1/sign-in',
  /** POST, as a device: removes that device. */
  signOut: '/api/v1/sign-out',
  /** GET `/<domain>`, as a device: that domain's document, so that its server never sees the client. */
  domains: '/api/v1/domains',
  /** POST, as a device: `Tickets`. */
  tickets: '/api/v1/tickets',
  /** As a browser. GET: `StoredVault`. PUT `VaultUpdate`: 204, or `vault_conflict`. */
  vault: '/api/v1/vault',
  /** GET, as a browser: `{certificate}`, the account's own, in base64url. */
  certificate: '/api/v1/certificate',
  /** GET, as a browser: `HelloSecrets`. */
  helloSecrets: '/api/v1/hello-secrets',
  /** POST `RelayRequest`, as a device, once for each path of a call: `RelayGrant`. */
  relays: '/api/v1/relays',
  /** POST `{domain}`, as a device: `VisitPass`. GET, with that pass: `{url}`, of the proxy's socket. */
  visit: '/api/v1/visit',
  /** SIP over WebSocket (RFC 7118). */
  sip: '/sip',
} as const;

/** `/sip?visit` is a domain's outbound proxy for the users of other domains. */
export const VISIT_QUERY = 'visit';

export interface VisitPass {
  /** With it, the worker for visits opens a socket to that proxy. It is good for 30 s. */
  pass: string;
}

/** An invitation is `<origin>/#invite=<token>`. A fragment reaches no server log or proxy. */
export const INVITE_PARAMETER = 'invite';

export interface Service {
  domain: string;
  /** The home's clock, in Unix seconds. Sealed IDs expire by it, not by the device's. */
  now: number;
  /** The modes that the operator allows. */
  modes: Mode[];
  /** What opens sealed IDs on this server: the addon, or the slower code of `shared/`. */
  opener: 'native' | 'webcrypto';
  /** Whether the operator lets calls go to some ordinary SIP domains. */
  ordinary?: true;
  /** For how many days the home keeps a record of each call. Missing while call records are off. */
  recordDays?: number;
  /** The origin of the home's onion service, if it has one. */
  onion?: string | undefined;
  /** Missing if the home has no entry. */
  entries?: {
    origins: string[];
    /** The key that a link through an entry pins. */
    key: string;
    /** The home's own origin. */
    direct: string;
  };
}

/** For Digest in SIP, and for Basic authentication in HTTP. */
export interface DeviceCredentials {
  username: string;
  password: string;
  realm: string;
}

export interface Tickets {
  id: number;
  tickets: string[];
  /** Unix seconds. */
  expires: number;
}

/** An account without a vault is at revision 0. */
export interface StoredVault {
  revision: number;
  blob?: string;
}

export interface VaultUpdate {
  /** The revision that this replaces. */
  revision: number;
  blob: string;
  keys: PublicKeys;
}

export interface RelayRequest {
  /** The other party's domain. */
  domain: string;
  /** From a callee: the first candidate of the offer. */
  offered?: { address: string; port: number };
  /** 16 bytes in base64url. With it, the browser and its access relay know every address by its alias. */
  aliasKey?: string;
}

export const ALIAS_KEY = /^[\w-]{21}[AQgw]$/;

/** The access relay is the exit too; it is the exit's neighbour; or middle relays lie between them. */
export type RelayPath = 'single' | 'pair' | 'chain';

export interface TurnCredential {
  username: string;
  credential: string;
}

export interface AccessRelay {
  /** Over UDP, TCP and perhaps TLS, in that order. */
  urls: string[];
  /** For finding out whether it answers. The allocation ends at this relay, so no other learns of it. */
  probe: TurnCredential;
  /** For the call. The allocation ends at the exit. */
  call: TurnCredential;
  path: RelayPath;
}

/** With no access relay, the call cannot be relayed. */
export interface RelayGrant {
  access: AccessRelay[];
  /** The domain has no relay at all, as opposed to relays that are down. */
  relayless?: true;
}

export type ApiErrorCode =
  | 'bad_request'
  | 'not_found'
  | 'unauthorized'
  | 'invitation_unknown'
  | 'sign_in_failed'
  | 'account_disabled'
  | 'vault_conflict'
  | 'link_unknown'
  | 'line_conflict'
  | 'last_owner'
  | 'limit_reached'
  | 'short_name_taken'
  | 'short_names_used'
  | 'not_publisher'
  | 'messages_off'
  | 'message_unknown'
  | 'outdated'
  | 'no_room'
  | 'no_room_for_files'
  | 'board_full'
  | 'relay_unknown'
  | 'admin_token_wrong'
  | 'too_many_requests'
  | 'domain_unreachable'
  | 'clocks_differ'
  | 'unavailable'
  | 'internal';

export interface ApiError {
  error: ApiErrorCode;
  message: string;
}
