/** What a client and its home agree on. `docs/wire-formats.md` describes each route and header. */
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

export type ApiErrorCode =
  | 'bad_request'
  | 'not_found'
  | 'unauthorized'
  | 'invitation_unknown'
  | 'sign_in_failed'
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

/** Who vouches for the domain in From: this home, that domain's signature, or nobody. */
export type Provenance = 'local' | 'signed' | 'unverified';
