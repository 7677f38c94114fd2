/** What needs the password or the recovery code. Neither leaves the page. */
import { ACCOUNT_ROUTES, type NextVault, type Recoverable } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { formatAddress } from '../../../shared/base/address.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import {
  newRecoveryCode,
  readRecoveryCode,
  recovery,
  recoveryKeysOf,
  sealVaultSecret,
  voucherFor,
} from '../../../shared/vault/recovery.ts';
import { openVault, sealVault, type VaultContents, vaultSecretOf } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import { request } from '../../base/request.ts';
import { getVault, untilWritten } from '../vault/api.ts';
import type { Account } from './account.ts';
import { setPassword, untilAnswered } from './api.ts';
import { keep, ownAddress } from './enrol.ts';
import { deriveMaster, signInKeyOf } from './password.ts';

async function keysOf(password: string, address: string) {
  if (!password) throw new Failure('password_wrong');
  const master = await deriveMaster(password, address);
  const secret = await vaultSecretOf(master);
  return { master, signInKey: await signInKeyOf(master), secret, vaultKey: await importAesKey(secret) };
}

type Keys = Awaited<ReturnType<typeof keysOf>>;

/** The vault's section for a recovery code, and what the home needs to put the account under that password. */
async function underPassword(publicKey: string | undefined, { master, signInKey, secret }: Keys) {
  return {
    section: { publicKey, voucher: publicKey && (await voucherFor(publicKey, master)) },
    fields: { newSignInKey: signInKey, sealedKey: publicKey && (await sealVaultSecret(secret, publicKey)) },
  };
}

/** The recovery code's public key, if there is one and the password has vouched for it. */
async function vouchedKeyOf({ vault, device }: Account, { master, vaultKey }: Keys) {
  const { publicKey, voucher } = recovery.of(await vault.sync());
  if (!publicKey || voucher === (await voucherFor(publicKey, master))) return publicKey;
  // A wrong password gives a wrong voucher too, but does not open the vault.
  const { blob = '' } = await getVault(device);
  const [{ status }] = await Promise.allSettled([openVault(blob, vaultKey)]);
  throw new Failure(status === 'fulfilled' ? 'recovery_unvouched' : 'password_wrong');
}

/** Signs every other browser out. The account's keys and its recovery code stay as they are. */
export async function changePassword(account: Account, current: string, password: string): Promise<void> {
  const { address, device } = account;
  const [old, keys] = [await keysOf(current, address), await keysOf(password, address)];
  await account.data.sendWaiting();
  const publicKey = await vouchedKeyOf(account, old);
  const { section, fields } = await underPassword(publicKey, keys);
  function vouchAgain(vault: VaultContents): void {
    if (recovery.of(vault).publicKey !== publicKey) throw new Failure('recovery_unvouched');
    recovery.set(vault, section);
  }
  await account.renew(keys.vaultKey, vouchAgain, (next) => {
    const json = { signInKey: old.signInKey, ...next, ...fields };
    const send = () =>
      request<DeviceCredentials>('POST', ACCOUNT_ROUTES.password, {
        device,
        json,
        refused: 'password_wrong',
      });
    return setPassword(device.username, keys.signInKey, send, 'password_unconfirmed');
  });
}

/** Gives the code, which is stored nowhere. Any earlier one stops working. */
export async function makeRecoveryCode(
  { address, device, vault }: Account,
  password: string,
): Promise<string> {
  const keys = await keysOf(password, address);
  const code = newRecoveryCode();
  const { recoveryKey, publicKey } = await recoveryKeysOf(codeOf(code), address);
  const { section, fields } = await underPassword(publicKey, keys);
  const proof = { signInKey: keys.signInKey, recoveryKey, sealedKey: fields.sealedKey };
  const send = (next: NextVault) =>
    request('PUT', ACCOUNT_ROUTES.recovery, {
      device,
      json: { ...proof, ...next },
      refused: 'password_wrong',
    });
  // Until something has been sent, the earlier code is sure to work.
  await vault.sync();
  const write = () => vault.update((contents) => recovery.set(contents, section), { send });
  await untilAnswered(write, 'recovery_unconfirmed');
  return code;
}

/** Sets a new password with the code, and makes this browser the account's only one. Gives the address. */
export async function recover(typedUser: string, typedCode: string, password: string): Promise<string> {
  const account = await ownAddress(typedUser);
  if (!account) throw new Failure('recovery_failed');
  const address = formatAddress(account);
  const { recoveryKey, publicKey, open } = await recoveryKeysOf(codeOf(typedCode), address);
  const keys = await keysOf(password, address);
  const { section, fields } = await underPassword(publicKey, keys);
  const post = <T>(path: string, json = {}) =>
    request<T>('POST', path, {
      json: { user: account.user, recoveryKey, ...json },
      refused: 'recovery_failed',
    });
  const credentials = await untilWritten(async () => {
    const { revision, blob, sealedKey } = await post<Recoverable>(ACCOUNT_ROUTES.openRecovery);
    const vault = await openVault(blob, await importAesKey(await open(sealedKey)));
    recovery.set(vault, section);
    vault.edition++;
    const next = { revision, blob: await sealVault(vault, keys.vaultKey) };
    const send = () => post<DeviceCredentials>(ACCOUNT_ROUTES.recover, { ...next, ...fields });
    return setPassword(account.user, keys.signInKey, send, 'password_unconfirmed');
  });
  await keep(address, { credentials, vaultKey: keys.vaultKey });
  return address;
}

/** The options of a request that needs the password as well as the device. */
async function withPassword({ address, device }: Account, password: string) {
  const { signInKey } = await keysOf(password, address);
  return { device, json: { signInKey }, refused: 'password_wrong' } as const;
}

export async function deleteAccount(account: Account, password: string): Promise<void> {
  const options = await withPassword(account, password);
  const remove = () => request('POST', ACCOUNT_ROUTES.deleteAccount, options);
  const again = () =>
    remove().catch((error) => {
      if (error.code !== 'device_revoked') throw error;
    });
  await account.delete(() => untilAnswered(remove, 'server_unreachable', again));
}

function codeOf(typed: string) {
  const code = readRecoveryCode(typed);
  if (!code) throw new Failure('recovery_failed');
  return code;
}

/** Removing a desk phone needs the password. */
export async function revokeDevice(account: Account, id: string, password?: string): Promise<void> {
  const options = password === undefined ? { device: account.device } : await withPassword(account, password);
  await request('DELETE', `${ACCOUNT_ROUTES.devices}/${encodeURIComponent(id)}`, options);
  await account.data.edit({ type: 'device', id });
}
