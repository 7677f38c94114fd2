/** The routes with which a person looks after their account. `docs/protocol.md` describes them. */

export const ACCOUNT_ROUTES = {
  /** As a browser. GET: `OwnDevice[]`. DELETE `/<id>`, with `{signInKey}` for a phone: 204. */
  devices: '/api/v1/devices',
  /** POST `{signInKey} & NewPassword`, as a browser: `DeviceCredentials`, in place of every browser's. */
  password: '/api/v1/password',
  /** PUT `{signInKey} & NewRecovery`, as a browser: 204. */
  recovery: '/api/v1/recovery',
  /** POST `{user, recoveryKey}`: `Recoverable`. */
  openRecovery: '/api/v1/recovery/open',
  /** POST `{user, recoveryKey} & NewPassword`: `DeviceCredentials`, in place of every browser's. */
  recover: '/api/v1/recovery/finish',
  /** POST `{signInKey}`, as a browser: 204. */
  deleteAccount: '/api/v1/delete-account',
} as const;

/** Its name is in the vault. */
export interface OwnDevice {
  id: string;
  kind: 'browser' | 'phone';
  /** Unix milliseconds. */
  created: number;
  /** The one that asks. */
  current: boolean;
}

/** The vault that takes the place of `revision`, or else the answer is `vault_conflict`. */
export interface NextVault {
  revision: number;
  blob: string;
}

export interface NewPassword extends NextVault {
  newSignInKey: string;
  /** The new vault key, sealed to the recovery code. Without it, the account has no code any more. */
  sealedKey?: string | undefined;
}

export interface NewRecovery extends NextVault {
  /** Derived from the code, as `signInKey` is from the password. */
  recoveryKey: string;
  sealedKey: string;
}

export interface Recoverable extends NextVault {
  sealedKey: string;
}
