/** What an account's records are called, and how their values become JSON. */

import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { type Bytes, base64url, fromBase64url } from '../../../shared/base/bytes.ts';
import type { Preferences } from '../../phone/home/preferences.ts';

/** The name of a record, or the beginning of the names of several. */
export const NAMES = {
  enrolment: 'enrolment',
  /** It is read together with the enrolment, and sorts after it. */
  oldKey: 'enrolment key',
  homeKey: 'home key',
  setting: 'setting ',
  vault: 'vault ',
  blob: 'vault blob',
  held: 'vault held ',
} as const;

/** What makes this browser a device of the account, without the password. */
export interface Enrolment {
  credentials: DeviceCredentials;
  /** Both keys can be exported, except for a vault key that release 0.1.0 stored. */
  vaultKey: CryptoKey;
  deviceKey?: CryptoKey;
  renewals?: number;
}

export type EnrolmentJson = Omit<Enrolment, 'vaultKey' | 'deviceKey'> & {
  vaultKey?: JsonWebKey;
  deviceKey?: JsonWebKey;
};

/** `privacyInVault` is missing in a store of release 0.1.0, until its privacy settings are moved. */
export type StoredPreferences = Partial<Preferences> & { privacyInVault?: true };

/** An encrypted edit that waits to be written to the vault. */
export interface Held {
  id: string;
  iv: Bytes;
  sealed: ArrayBuffer;
}

export type HeldJson = Record<keyof Held, string>;

const exportKey = (key: CryptoKey) => crypto.subtle.exportKey('jwk', key);
const importKey = (key: JsonWebKey) =>
  crypto.subtle.importKey('jwk', key, 'AES-GCM', true, key.key_ops as KeyUsage[]);

export async function enrolmentRecords({ vaultKey, deviceKey, ...rest }: Enrolment) {
  const json: EnrolmentJson = {
    ...rest,
    vaultKey: vaultKey.extractable ? await exportKey(vaultKey) : undefined,
    deviceKey: deviceKey && (await exportKey(deviceKey)),
  };
  return { [NAMES.enrolment]: json, [NAMES.oldKey]: vaultKey.extractable ? undefined : vaultKey };
}

export const enrolmentOf = async (
  { vaultKey, deviceKey, ...rest }: EnrolmentJson,
  oldKey: CryptoKey,
): Promise<Enrolment> => ({
  ...rest,
  vaultKey: vaultKey ? await importKey(vaultKey) : oldKey,
  ...(deviceKey && { deviceKey: await importKey(deviceKey) }),
});

/** One preference in each record, so that two tabs can each change one. A choice of `undefined` leaves an empty record. */
export const settingRecords = (preferences: StoredPreferences) =>
  Object.fromEntries(
    Object.entries(preferences).map(([name, value]) => [NAMES.setting + name, { [name]: value }]),
  );

export const heldRecords = (edits: Held[]): Record<string, HeldJson> =>
  Object.fromEntries(
    edits.map(({ id, iv, sealed }) => [
      NAMES.held + id,
      { id, iv: base64url(iv), sealed: base64url(new Uint8Array(sealed)) },
    ]),
  );

export const heldOf = ({ id, iv, sealed }: HeldJson): Held => ({
  id,
  iv: fromBase64url(iv),
  sealed: fromBase64url(sealed).slice().buffer,
});
