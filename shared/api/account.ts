/** The routes with which a person looks after their account. `docs/protocol.md` describes them. */
import { sha256 } from '@noble/hashes/sha2.js';
import { hex } from '@scure/base';
import { utf8 } from '../base/bytes.ts';
import type { PublicKeys } from '../call-keys/account-keys.ts';

export const ACCOUNT_ROUTES = {
  /** POST `{user, request}`, with OPAQUE's KE1 (RFC 9807 section 6): `LoginStart`. */
  login: '/api/v1/password/login',
  /** POST `{user, request}`, with OPAQUE's RegistrationRequest (section 5): `{response}`. It changes nothing. */
  register: '/api/v1/password/register',
  /** As a browser. GET: `OwnDevice[]`. DELETE `/<id>`, with `{proof}`: 204. */
  devices: '/api/v1/devices',
  /** POST `{proof}`, as a browser: `{id, record}` for each of the account's other browsers. */
  records: '/api/v1/device-records',
  /** As a browser. GET: `DeviceNews`. DELETE: 204, and its sign-in is not told again. */
  news: '/api/v1/device-news',
  /** POST `{proof} & Renewal`, as a browser: `DeviceCredentials`. */
  password: '/api/v1/password',
  /** PUT `{proof} & NewRecovery`, as a browser: 204. */
  recovery: '/api/v1/recovery',
  /** POST `{user, recoveryKey}`: `Recoverable`. */
  openRecovery: '/api/v1/recovery/open',
  /** POST `{user, recoveryKey} & Renewal`: `DeviceCredentials`. */
  recover: '/api/v1/recovery/finish',
  /** POST `{proof}`, as a browser: 204. */
  deleteAccount: '/api/v1/delete-account',
} as const;

export const DEVICE_ID_LENGTH = 8;

export interface LoginStart {
  /** KE2. A name without a password gets one that looks the same. */
  response: string;
  /** The home's state, which only it can read. */
  login: string;
  /** Some account of this domain still has a password of release 0.1.0. */
  hasOldPasswords: boolean;
}

/** Shows that the asker knows the password: with OPAQUE's KE3, or, if the account has not moved over yet, as in release 0.1.0. */
export type PasswordProof = { login: string; finish: string } | { signInKey: string };

/** A browser draws its own credentials, so that it has them even if the home's answer is lost. */
export interface NewDevice {
  password: string;
  /** See `shared/vault/device-keys.ts`. */
  record: string;
}

export const deviceIdOf = (password: string): string =>
  hex.encode(sha256(utf8(`sotto device id v1\0${password}`)).subarray(0, DEVICE_ID_LENGTH));

/** Its name is in the vault. */
export interface OwnDevice {
  id: string;
  kind: 'browser' | 'phone';
  /** Unix milliseconds. */
  created: number;
  /** The one that asks. */
  current: boolean;
}

export interface DeviceNews {
  id: string;
  /** When another browser last signed in, in Unix milliseconds, unless this one has dismissed that. */
  signIn?: number | undefined;
  /** The vault's key, if another browser has renewed it. */
  handedKey?: string | undefined;
}

/** The vault that takes the place of `revision`, or else the answer is `vault_conflict`. */
export interface NextVault {
  revision: number;
  blob: string;
}

/** Registers a password, which may be the same as before, and puts the vault under the new key that this gives. */
export interface Renewal extends NextVault {
  /** OPAQUE's RegistrationRecord. */
  record: string;
  /** The vault is replaced even if `revision` is no longer the stored one. */
  overwrite?: boolean | undefined;
  /** It takes the place of the browser that asks. */
  device: NewDevice;
  /** The other browsers that stay signed in. */
  kept: { id: string; record?: string | undefined; handedKey: string }[];
  /** Without it, the account has no recovery code any more. Without its `recoveryKey`, the code stays. */
  recovery?: { recoveryKey?: string | undefined; sealedKey: string } | undefined;
  /** The account's new keys. Only an account that moves over from release 0.1.0 keeps its own. */
  keys?: (PublicKeys & { succession: string; readerKey: string }) | undefined;
}

export interface NewRecovery extends NextVault {
  /** Derived from the code, which the home never gets. */
  recoveryKey: string;
  /** The vault's key, sealed to the code. */
  sealedKey: string;
}

export interface Recoverable extends NextVault {
  sealedKey: string;
}
