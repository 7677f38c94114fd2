/** The two ways for this browser to become a device of an account. Each gives the account's address. */
import { formatAddress, readAddress } from '../../shared/address.ts';
import type { DeviceCredentials } from '../../shared/api.ts';
import type { Bytes } from '../../shared/bytes.ts';
import { vaultKeyOf } from '../../shared/call-keys/vault.ts';
import { Failure } from '../failure.ts';
import { acceptInvitation, addDevice, getService, removeDevice } from './api.ts';
import { deriveMaster, signInKeyOf } from './password.ts';
import { AccountStore } from './store.ts';

export async function createAccount(token: string, address: string, password: string): Promise<string> {
  const master = await deriveMaster(password, address);
  const device = await acceptInvitation(token, await signInKeyOf(master));
  // The name may have been someone else's before, so nothing stored under it is kept.
  await AccountStore.erase(address);
  await keep(address, device, master);
  return address;
}

export async function signIn(typed: string, password: string): Promise<string> {
  const { domain } = await getService();
  const account = readAddress(typed, domain);
  if (account?.domain !== domain || !password) throw new Failure('sign_in_failed');
  const address = formatAddress(account);
  const master = await deriveMaster(password, address);
  await keep(address, await addDevice(account.user, await signInKeyOf(master)), master);
  return address;
}

/** A browser is one device of an account, so the new credentials replace any earlier ones. */
async function keep(address: string, credentials: DeviceCredentials, master: Bytes): Promise<void> {
  const store = await AccountStore.open(address);
  try {
    const earlier = await store.enrolment();
    await store.saveEnrolment({ credentials, vaultKey: await vaultKeyOf(master) });
    // The server may have forgotten the earlier device already.
    if (earlier) await Promise.allSettled([removeDevice(earlier.credentials)]);
  } finally {
    store.close();
  }
}
