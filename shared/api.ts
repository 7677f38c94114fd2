/** What a client and its home agree on. `docs/wire-formats.md` describes each route and header. */
import type { PublicKeys } from './call-keys/account-keys.ts';
import type { Mode } from './modes.ts';

export const ROUTES = {
  /** GET: `Service`. */
  service: '/api/v1/service',
  /** POST `{token}`: `{address}`. It does not use the invitation up. */
  invitation: '/api/v1/invitations/lookup',
  /** POST `{token, signInKey}`: `DeviceCredentials`. */
  accept: '/api/v1/invitations/accept',
  /** POST `{user, signInKey}`: `DeviceCredentials`, of a new device. */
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
  /** SIP over WebSocket (RFC 7118). */
  sip: '/sip',
} as const;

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

/** Of a vault's contents, padding included. */
export const MAX_VAULT_BYTES = 262_144;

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

export type ApiErrorCode =
  | 'bad_request'
  | 'not_found'
  | 'unauthorized'
  | 'invitation_unknown'
  | 'sign_in_failed'
  | 'vault_conflict'
  | 'too_many_requests'
  | 'domain_unreachable'
  | 'internal';

export interface ApiError {
  error: ApiErrorCode;
  message: string;
}

/** On an INVITE from the home to a device: the call's mode on its way here. */
export const MODE_HEADER = 'Sotto-Mode';
/** On the same INVITE: a `Provenance`. */
export const PROVENANCE_HEADER = 'Sotto-Provenance';

/** On an INVITE with a hello, from caller to callee: the tag that ties the hello to its target. */
export const HELLO_TAG_HEADER = 'Sotto-Hello-Tag';

/** The type of a MESSAGE that looks a certificate up. */
export const LOOKUP_TYPE = 'application/vnd.sotto.lookup';
/** On its 200, which may have no body (RFC 3428 section 7): the encrypted certificate. */
export const REPLY_HEADER = 'Sotto-Certificate';

/** Who vouches for the domain in From: this home, that domain's signature, or nobody. */
export type Provenance = 'local' | 'signed' | 'unverified';
