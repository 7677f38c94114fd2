/** The ways for this browser to become a device of an account. Each gives the account's address. */

import { ACCOUNT_ROUTES, type NextVault, type Renewal } from '../../../shared/api/account.ts';
import { type DeviceCredentials, ROUTES } from '../../../shared/api/home.ts';
import { type Address, formatAddress, readAddress } from '../../../shared/base/address.ts';
import { handedKey } from '../../../shared/vault/device-keys.ts';
import { carryOver, isSameAccount, lacksKeysOf } from '../../../shared/vault/forks.ts';
import { recovery, sealVaultSecret } from '../../../shared/vault/recovery.ts';
import { openVault, type VaultContents } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import { homeKeyOf, isAtEntry } from '../../base/homes.ts';
import { getSite, request } from '../../base/request.ts';
import { carrying } from '../contacts/edits.ts';
import { HeldEdits } from '../contacts/held-edits.ts';
import { Push } from '../push/push.ts';
import { getVault } from '../vault/api.ts';
import { AccountStore, type Enrolment } from '../vault/store.ts';
import { Vault } from '../vault/vault.ts';
import { removeDevice, untilEnrolled } from './api.ts';
import { addressAtEntry, pinStoredHomes } from './home-keys.ts';
import { lastSeen, revokedVaults } from './last-seen.ts';
import { type Login, logIn, register } from './login.ts';
import { newDevice, otherBrowsers, renewedVault, renewRecovery } from './renewal.ts';
import { unkeptCodes } from './unkept-code.ts';

export async function createAccount(token: string, address: string, password: string): Promise<string> {
  const account = readAddress(address, '') as Address;
  const keys = await register(account, password);
  const { enrolment, device } = await newDevice(account, keys);
  const accept = () =>
    request('POST', ROUTES.accept, { home: account.domain, json: { token, record: keys.record, device } });
  // Someone who tries again finds the invitation used, and is told to sign in.
  await untilEnrolled(enrolment.credentials, accept, 'server_unreachable');
  // The name may have been someone else's before, so nothing stored under it is kept.
  await AccountStore.erase(address);
  await keep(address, enrolment);
  return address;
}

export async function signIn(typed: string, password: string): Promise<string> {
  const account = await ownAddress(typed);
  if (!account) throw new Failure('sign_in_failed');
  const login = await logIn(account, password);
  const { enrolment, device } = await newDevice(account, login);
  await request('POST', ROUTES.signIn, {
    home: account.domain,
    json: { user: account.user, proof: login.proof, device },
  });
  const [address, asker] = [formatAddress(account), enrolment.credentials];
  const seen = await lastSeen(address);
  const { blob } = seen ? await getVault(asker) : {};
  const served = blob ? await openVault(blob, login.vaultKey).catch(() => undefined) : undefined;
  const carried = seen && (!served || isSameAccount(served, seen)) ? seen : undefined;
  if (carried && (!served || lacksKeysOf(served, carried))) {
    // The home renews only a vault that it has.
    if (!blob) await Vault.withoutCopy(asker, login.vaultKey).sync();
    const vault = served ?? structuredClone(carried);
    await keep(address, await renewAgain(account, password, asker, vault, carried));
  } else {
    const moved = login.voucherFor && (await moveOver(account, password, login, asker));
    await keep(address, moved ?? enrolment, carried);
  }
  return address;
}

/** The home has lost what this browser has seen. That must not be written under a key which a thief may have. */
async function renewAgain(
  address: Address,
  password: string,
  asker: DeviceCredentials,
  vault: VaultContents,
  seen: VaultContents,
): Promise<Enrolment> {
  const { proof } = await logIn(address, password, asker);
  const next = await register(address, password, asker);
  const { enrolment, device } = await newDevice(address, next);
  carryOver(vault, structuredClone(seen));
  const { code, ...fields } = await renewedVault(vault, address, next);
  const json = { proof, ...fields, revision: 0, overwrite: true, device };
  const post = () => request('POST', ACCOUNT_ROUTES.password, { device: asker, json });
  await untilEnrolled(enrolment.credentials, post, 'server_unreachable');
  unkeptCodes.set(formatAddress(address), code);
  return enrolment;
}

/** Moves an account of release 0.1.0 to OPAQUE. Its keys, its recovery code and its other browsers all stay. */
async function moveOver(
  address: Address,
  password: string,
  old: Login,
  asker: DeviceCredentials,
): Promise<Enrolment> {
  const next = await register(address, password, asker);
  const { enrolment, device } = await newDevice(address, next);
  const kept: Renewal['kept'] = [];
  for (const { id } of await otherBrowsers(asker, old))
    kept.push({
      id,
      handedKey: await handedKey.seal(old.vaultKey, id, { secret: next.vaultSecret, renewals: 1 }),
    });

  let renewed: { code?: string | undefined; recovery?: Renewal['recovery'] } = {};
  async function keepRecovery(vault: VaultContents): Promise<void> {
    const { publicKey, voucher } = recovery.of(vault);
    if (publicKey && voucher === (await old.voucherFor?.(publicKey))) {
      recovery.set(vault, { publicKey });
      renewed = { recovery: { sealedKey: await sealVaultSecret(next.vaultSecret, publicKey) } };
    } else renewed = await renewRecovery(vault, address, next);
  }
  function send(vault: NextVault) {
    const json = {
      proof: old.proof,
      ...vault,
      record: next.record,
      device,
      kept,
      recovery: renewed.recovery,
    };
    const post = () => request('POST', ACCOUNT_ROUTES.password, { device: asker, json });
    return untilEnrolled(enrolment.credentials, post, 'server_unreachable');
  }

  const vault = Vault.withoutCopy(asker, old.vaultKey);
  await vault.sync();
  await vault.update(keepRecovery, { send, key: next.vaultKey });
  unkeptCodes.set(formatAddress(address), renewed.code);
  return enrolment;
}

/** Reads a user name, or an address at this server or at one of this entry's homes. */
export async function ownAddress(typed: string): Promise<Address | undefined> {
  await pinStoredHomes();
  const site = await getSite();
  if ('homes' in site) return addressAtEntry(typed, site.homes);
  if (isAtEntry()) return addressAtEntry(typed, []);
  const { domain } = site;
  const address = readAddress(typed, domain);
  return address?.domain === domain ? address : undefined;
}

/** A browser is one device of an account, so the new credentials replace any earlier ones. Its unsent edits stay. */
export async function keep(address: string, enrolment: Enrolment, seen?: VaultContents): Promise<void> {
  const store = await AccountStore.open(address);
  try {
    const homeKey = homeKeyOf(enrolment.credentials.realm);
    if (homeKey) await store.saveHomeKey(homeKey);
    const earlier = await store.enrolment();
    if (!earlier) await store.savePreferences({ privacyInVault: true });
    await new HeldEdits(store, (earlier ?? enrolment).vaultKey).moveTo(enrolment, carrying(seen));
    revokedVaults.delete(address);
    // The server may have forgotten the earlier device already.
    const old = earlier?.credentials;
    if (old) await Promise.allSettled([removeDevice(old), new Push(old).handOver(enrolment.credentials)]);
  } finally {
    store.close();
  }
}
