/** What needs the password or the recovery code. Neither leaves the page. */
import {
  ACCOUNT_ROUTES,
  type NextVault,
  type Recoverable,
  type Renewal,
} from '../../../shared/api/account.ts';
import { type Address, formatAddress } from '../../../shared/base/address.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { carryOver, isSameAccount } from '../../../shared/vault/forks.ts';
import { readRecoveryCode, recovery, recoveryKeysOf } from '../../../shared/vault/recovery.ts';
import { openVault, type VaultContents } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import { request } from '../../base/request.ts';
import { untilWritten } from '../vault/api.ts';
import type { Account } from './account.ts';
import { untilAnswered, untilEnrolled } from './api.ts';
import { keep, ownAddress } from './enrol.ts';
import { lastSeen } from './last-seen.ts';
import { type Login, logIn, type Registration, register } from './login.ts';
import { keptBrowsers, newDevice, newRecovery, otherBrowsers, renewedVault, renewKeys } from './renewal.ts';
import { unkeptCodes } from './unkept-code.ts';

const addressOf = ({ device }: Account): Address => ({ user: device.username, domain: device.realm });

async function prove(account: Account, password: string): Promise<Login> {
  const login = await logIn(addressOf(account), password, account.device);
  // Only the home can check an old password, and nothing must be sealed under a wrong one.
  if (login.voucherFor) await otherBrowsers(account.device, login);
  return login;
}

/** The options of a request that needs the password as well as the device. */
const proven = ({ device }: Account, { proof }: Login, fields = {}) =>
  ({ device, json: { proof, ...fields }, refused: 'password_wrong' }) as const;

/** Someone who wins this many races in a row may be a thief who writes to hold the renewal up. */
const MOST_CONFLICTS = 4;

function afterConflicts(): () => boolean {
  let tries = 0;
  return () => ++tries > MOST_CONFLICTS;
}

/** Replaces all that a thief of a browser may have: its credentials, the vault's key, and the keys in the vault. */
async function renew(
  account: Account,
  login: Login,
  next: Registration,
  kept: Renewal['kept'],
  unconfirmed: 'password_unconfirmed' | 'renewal_unfinished',
) {
  const address = addressOf(account);
  const { enrolment, device } = await newDevice(address, next);
  const overwrite = afterConflicts();
  let renewed: Awaited<ReturnType<typeof renewKeys>>;
  async function change(vault: VaultContents): Promise<void> {
    renewed = await renewKeys(vault, address, next);
  }
  await account.renew(enrolment, login.vaultKey, change, async (vault) => {
    const { code, ...fields } = renewed;
    const options = proven(account, login, {
      ...vault,
      ...fields,
      record: next.record,
      device,
      kept,
      overwrite: overwrite(),
    });
    await untilEnrolled(
      enrolment.credentials,
      () => request('POST', ACCOUNT_ROUTES.password, options),
      unconfirmed,
    );
    unkeptCodes.set(account.address, code);
  });
}

/** Signs every other browser out, since whoever knew the old password may have signed in. */
export async function changePassword(account: Account, current: string, password: string): Promise<void> {
  const login = await prove(account, current);
  const next = await register(addressOf(account), password, account.device);
  await renew(account, login, next, [], 'password_unconfirmed');
}

const remove = (account: Account, login: Login, id: string) =>
  request('DELETE', `${ACCOUNT_ROUTES.devices}/${encodeURIComponent(id)}`, proven(account, login));

/** `listed` are the ids of the devices that the person was shown. No other stays signed in. */
export async function removeBrowser(
  account: Account,
  id: string,
  password: string,
  listed: string[],
): Promise<void> {
  const login = await prove(account, password);
  const next = await register(addressOf(account), password, account.device);
  await remove(account, login, id);
  try {
    await renew(
      account,
      login,
      next,
      await keptBrowsers(
        account.device,
        login,
        next,
        listed.filter((other) => other !== id),
      ),
      'renewal_unfinished',
    );
  } catch (cause) {
    throw new Failure('renewal_unfinished', { cause });
  }
}

/** A desk phone has no key, so nothing is renewed. */
export async function removePhone(account: Account, id: string, password: string): Promise<void> {
  await remove(account, await prove(account, password), id);
  await account.data.edit({ type: 'device', id });
}

/** The code is stored nowhere. Any earlier one stops working. */
export async function makeRecoveryCode(account: Account, password: string): Promise<void> {
  const { vault } = account;
  const login = await prove(account, password);
  const { code, publicKey, stored } = await newRecovery(addressOf(account), login.vaultSecret);
  const section = { publicKey, voucher: await login.voucherFor?.(publicKey) };
  const send = (next: NextVault) =>
    request('PUT', ACCOUNT_ROUTES.recovery, proven(account, login, { ...stored, ...next }));
  // Until something has been sent, the earlier code is sure to work.
  await vault.sync();
  await untilAnswered(
    () => vault.update((contents) => recovery.set(contents, section), { send }),
    'recovery_unconfirmed',
  );
  unkeptCodes.set(account.address, code);
}

/** Sets a new password with the code, renews the keys, and makes this browser the account's only one. Gives the address. */
export async function recover(typedUser: string, typedCode: string, password: string): Promise<string> {
  const [account, oldCode] = [await ownAddress(typedUser), readRecoveryCode(typedCode)];
  if (!account || !oldCode) throw new Failure('recovery_failed');
  const address = formatAddress(account);
  const { recoveryKey, publicKey, open } = await recoveryKeysOf(oldCode, address);
  const post = <T>(path: string, json = {}) =>
    request<T>('POST', path, {
      home: account.domain,
      json: { user: account.user, recoveryKey, ...json },
      refused: 'recovery_failed',
    });
  const next = await register(account, password);
  const { enrolment, device } = await newDevice(account, next);
  const [seen, overwrite] = [await lastSeen(address), afterConflicts()];
  await untilWritten(async () => {
    const { revision, blob, sealedKey } = await post<Recoverable>(ACCOUNT_ROUTES.openRecovery);
    const vault = await openVault(blob, await importAesKey(await open(sealedKey)));
    if (seen && isSameAccount(vault, seen)) carryOver(vault, structuredClone(seen));
    recovery.set(vault, { publicKey });
    const { code, ...fields } = await renewedVault(vault, account, next);
    const renewal = { ...fields, revision, device, overwrite: overwrite() };
    await untilEnrolled(
      enrolment.credentials,
      () => post(ACCOUNT_ROUTES.recover, renewal),
      'password_unconfirmed',
    );
    unkeptCodes.set(address, code);
  });
  await keep(address, enrolment);
  return address;
}

export async function deleteAccount(account: Account, password: string): Promise<void> {
  const options = proven(account, await prove(account, password));
  const send = () => request('POST', ACCOUNT_ROUTES.deleteAccount, options);
  const again = () =>
    send().catch((error) => {
      if (error.code !== 'device_revoked') throw error;
    });
  await account.delete(() => untilAnswered(send, 'server_unreachable', again));
}
