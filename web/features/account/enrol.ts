/** The ways for this browser to become a device of an account. Each gives the account's address. */
import { type Address, formatAddress, readAddress } from '../../../shared/base/address.ts';
import { vaultKeyOf } from '../../../shared/vault/vault.ts';
import { Failure } from '../../base/failure.ts';
import { getService } from '../../base/request.ts';
import { HeldEdits } from '../contacts/held-edits.ts';
import { Push } from '../push/push.ts';
import { AccountStore, type Enrolment } from '../vault/store.ts';
import { acceptInvitation, addDevice, removeDevice, setPassword } from './api.ts';
import { deriveMaster, signInKeyOf } from './password.ts';

export async function createAccount(token: string, address: string, password: string): Promise<string> {
  const master = await deriveMaster(password, address);
  const [user = '', signInKey] = [address.split('@')[0], await signInKeyOf(master)];
  const accept = () => acceptInvitation(token, signInKey);
  // Someone who tries again finds the invitation used, and is told to sign in.
  const credentials = await setPassword(user, signInKey, accept, 'server_unreachable');
  // The name may have been someone else's before, so nothing stored under it is kept.
  await AccountStore.erase(address);
  await keep(address, { credentials, vaultKey: await vaultKeyOf(master) });
  return address;
}

export async function signIn(typed: string, password: string): Promise<string> {
  const account = await ownAddress(typed);
  if (!account || !password) throw new Failure('sign_in_failed');
  const address = formatAddress(account);
  const master = await deriveMaster(password, address);
  const credentials = await addDevice(account.user, await signInKeyOf(master));
  await keep(address, { credentials, vaultKey: await vaultKeyOf(master) });
  return address;
}

/** Reads a user name, or an address at this server. */
export async function ownAddress(typed: string): Promise<Address | undefined> {
  const { domain } = await getService();
  const address = readAddress(typed, domain);
  return address?.domain === domain ? address : undefined;
}

/** A browser is one device of an account, so the new credentials replace any earlier ones. Its unsent edits stay. */
export async function keep(address: string, enrolment: Enrolment): Promise<void> {
  const store = await AccountStore.open(address);
  try {
    const earlier = await store.enrolment();
    if (earlier) await new HeldEdits(store, earlier.vaultKey).moveTo(enrolment);
    else await store.savePreferences({ privacyInVault: true }).then(() => store.saveEnrolment(enrolment));
    // The server may have forgotten the earlier device already.
    const old = earlier?.credentials;
    if (old) await Promise.allSettled([removeDevice(old), new Push(old).handOver(enrolment.credentials)]);
  } finally {
    store.close();
  }
}
