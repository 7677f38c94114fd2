/** The parts of a request that puts an account under a new vault key. */
import { ACCOUNT_ROUTES, deviceIdOf, type NewDevice, type Renewal } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { type Address, formatAddress } from '../../../shared/base/address.ts';
import { type Bytes, base64url, randomBytes } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { KEY_LENGTH } from '../../../shared/base/layout.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { type AccountKeys, createAccountKeys, signingKeyOf } from '../../../shared/call-keys/account-keys.ts';
import { firstAndLatest, signSuccession } from '../../../shared/call-keys/succession.ts';
import { readerPairOf, signReaderKey } from '../../../shared/messages/grants.ts';
import { deviceRecord, handedKey } from '../../../shared/vault/device-keys.ts';
import { restartEditions } from '../../../shared/vault/forks.ts';
import {
  newRecoveryCode,
  readRecoveryCode,
  recovery,
  recoveryKeysOf,
  sealVaultSecret,
} from '../../../shared/vault/recovery.ts';
import { sealVault, type VaultContents } from '../../../shared/vault/vault.ts';
import { request } from '../../base/request.ts';
import { renewOwnLinks } from '../links/renewals.ts';
import type { Enrolment } from '../vault/store.ts';
import type { Login, PasswordKeys, Registration } from './login.ts';
import { shrinkToFit } from './making-room.ts';

/** What this browser will keep, and what the home needs to know of it. */
export async function newDevice({ user, domain }: Address, { vaultKey, recordKey }: PasswordKeys) {
  const [password, secret] = [base64url(randomBytes(KEY_LENGTH)), randomBytes(KEY_LENGTH)];
  const record = await deviceRecord.seal(recordKey, deviceIdOf(password), { secret, renewals: 0 });
  const credentials = { username: user, password, realm: domain };
  const enrolment: Enrolment = {
    credentials,
    vaultKey,
    deviceKey: await importAesKey(secret, true),
    renewals: 0,
  };
  return { enrolment, device: { password, record } satisfies NewDevice };
}

export const otherBrowsers = (device: DeviceCredentials, { proof }: Login) =>
  request<{ id: string; record: string | null }[]>('POST', ACCOUNT_ROUTES.records, {
    device,
    json: { proof },
    refused: 'password_wrong',
  });

/**
 * Hands the new key to each of the `staying` browsers whose record the password opens. The others are signed out.
 * The home's own list is not enough, since it could add the record of a browser that a thief has.
 */
export async function keptBrowsers(
  device: DeviceCredentials,
  login: Login,
  next: PasswordKeys,
  staying: string[],
) {
  const kept: Renewal['kept'] = [];
  // Under an old password, every browser could have made a record.
  if (login.voucherFor) return kept;
  for (const { id, record } of await otherBrowsers(device, login)) {
    const opened = await deviceRecord.open(login.recordKey, id, record ?? '').catch(() => undefined);
    if (!opened || !staying.includes(id) || id === deviceIdOf(device.password)) continue;
    const renewals = opened.renewals + 1;
    kept.push({
      id,
      record: await deviceRecord.seal(next.recordKey, id, { ...opened, renewals }),
      handedKey: await handedKey.seal(await importAesKey(opened.secret), id, {
        secret: next.vaultSecret,
        renewals,
      }),
    });
  }
  return kept;
}

/** Gives a new recovery code, with its section of the vault and what the home keeps of it. */
export async function newRecovery(address: Address, vaultSecret: Bytes) {
  const code = newRecoveryCode();
  const { recoveryKey, publicKey } = await recoveryKeysOf(
    readRecoveryCode(code) as Bytes,
    formatAddress(address),
  );
  return {
    code,
    publicKey,
    stored: { recoveryKey, sealedKey: await sealVaultSecret(vaultSecret, publicKey) },
  };
}

/** Replaces the recovery code in the vault, if it has one. */
export async function renewRecovery(vault: VaultContents, address: Address, { vaultSecret }: PasswordKeys) {
  if (!recovery.of(vault).publicKey) return { code: undefined, recovery: undefined };
  const { code, publicKey, stored } = await newRecovery(address, vaultSecret);
  recovery.set(vault, { publicKey });
  return { code, recovery: stored };
}

/** Replaces in the vault all that a thief may have read: the recovery code, and the keys of the account and its links. */
export async function renewKeys(vault: VaultContents, address: Address, next: PasswordKeys) {
  const earlier: AccountKeys[] = [];
  // A thief may have put in keys that cannot sign.
  for (const keys of firstAndLatest([...(vault.earlierKeys ?? []), vault.keys], ACCOUNT_LIMITS.earlierKeys))
    if (await signingKeyOf(keys).catch(() => undefined)) earlier.push(keys);
  vault.earlierKeys = earlier;
  vault.keys = await createAccountKeys();
  await renewOwnLinks(vault);
  const keys = {
    ...vault.keys.public,
    succession: await signSuccession(vault.earlierKeys, { address, keys: vault.keys.public }),
    readerKey: await signReaderKey(await readerPairOf(vault.keys), vault.keys),
  };
  const renewed = { keys, ...(await renewRecovery(vault, address, next)) };
  shrinkToFit(vault);
  return renewed;
}

/** A renewal that keeps no other browser, for one that does not have the account open. */
export async function renewedVault(vault: VaultContents, address: Address, next: Registration) {
  restartEditions(vault);
  const renewed = await renewKeys(vault, address, next);
  return { ...renewed, blob: await sealVault(vault, next.vaultKey), record: next.record, kept: [] };
}
