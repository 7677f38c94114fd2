/** What needs the password or the recovery code. Neither leaves the page. */
import { ACCOUNT_ROUTES, type NextVault, type Recoverable } from '../../shared/account-api.ts';
import { formatAddress } from '../../shared/address.ts';
import type { DeviceCredentials } from '../../shared/api.ts';
import type { Bytes } from '../../shared/bytes.ts';
import {
  newRecoveryCode,
  readRecoveryCode,
  recovery,
  recoveryKeysOf,
  sealVaultSecret,
} from '../../shared/call-keys/recovery.ts';
import {
  importVaultKey,
  openVault,
  sealVault,
  type VaultContents,
  vaultSecretOf,
} from '../../shared/call-keys/vault.ts';
import { Failure } from '../failure.ts';
import type { Account } from './account.ts';
import { request, untilWritten } from './api.ts';
import { keep, ownAddress } from './enrol.ts';
import { deriveMaster, signInKeyOf } from './password.ts';

async function keysOf(password: string, address: string) {
  if (!password) throw new Failure('password_wrong');
  const master = await deriveMaster(password, address);
  const secret = await vaultSecretOf(master);
  return { signInKey: await signInKeyOf(master), secret, vaultKey: await importVaultKey(secret) };
}

/** What the home needs, besides the vault, to put the account under a new password. */
async function underPassword(vault: VaultContents, next: { signInKey: string; secret: Bytes }) {
  const { publicKey } = recovery.of(vault);
  return {
    newSignInKey: next.signInKey,
    sealedKey: publicKey && (await sealVaultSecret(next.secret, publicKey)),
  };
}

/** Signs every other browser out. The account's keys and its recovery code stay as they are. */
export async function changePassword(account: Account, current: string, password: string): Promise<void> {
  const { address, device } = account;
  const [{ signInKey }, keys] = [await keysOf(current, address), await keysOf(password, address)];
  await account.book.settle();
  await account.renew(keys.vaultKey, async (next, vault) => {
    const json = { signInKey, ...next, ...(await underPassword(vault, keys)) };
    return request('POST', ACCOUNT_ROUTES.password, { device, json, refused: 'password_wrong' });
  });
}

/** Gives the code, which is stored nowhere. Any earlier one stops working. */
export async function makeRecoveryCode(
  { address, device, vault }: Account,
  password: string,
): Promise<string> {
  const { signInKey, secret } = await keysOf(password, address);
  const code = newRecoveryCode();
  const { recoveryKey, publicKey } = await recoveryKeysOf(codeOf(code), address);
  const proof = { signInKey, recoveryKey, sealedKey: await sealVaultSecret(secret, publicKey) };
  const send = (next: NextVault) =>
    request('PUT', ACCOUNT_ROUTES.recovery, {
      device,
      json: { ...proof, ...next },
      refused: 'password_wrong',
    });
  await vault.update((contents) => recovery.set(contents, { publicKey }), { send });
  return code;
}

/** Sets a new password with the code, and makes this browser the account's only one. Gives the address. */
export async function recover(typedUser: string, typedCode: string, password: string): Promise<string> {
  const account = await ownAddress(typedUser);
  if (!account) throw new Failure('recovery_failed');
  const address = formatAddress(account);
  const { recoveryKey, open } = await recoveryKeysOf(codeOf(typedCode), address);
  const keys = await keysOf(password, address);
  const post = <T>(path: string, json = {}) =>
    request<T>('POST', path, {
      json: { user: account.user, recoveryKey, ...json },
      refused: 'recovery_failed',
    });
  const credentials = await untilWritten(async () => {
    const { revision, blob, sealedKey } = await post<Recoverable>(ACCOUNT_ROUTES.openRecovery);
    const vault = await openVault(blob, await importVaultKey(await open(sealedKey)));
    vault.edition++;
    const next = { revision, blob: await sealVault(vault, keys.vaultKey) };
    return post<DeviceCredentials>(ACCOUNT_ROUTES.recover, {
      ...next,
      ...(await underPassword(vault, keys)),
    });
  });
  await keep(address, { credentials, vaultKey: keys.vaultKey });
  return address;
}

export async function deleteAccount(account: Account, password: string): Promise<void> {
  const { signInKey } = await keysOf(password, account.address);
  const options = { device: account.device, json: { signInKey }, refused: 'password_wrong' } as const;
  await request('POST', ACCOUNT_ROUTES.deleteAccount, options);
  await account.leave('deleted');
}

function codeOf(typed: string) {
  const code = readRecoveryCode(typed);
  if (!code) throw new Failure('recovery_failed');
  return code;
}
