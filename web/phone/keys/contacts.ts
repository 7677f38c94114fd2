/** The keys that the account has pinned for people. */
import { type Address, formatAddress } from '../../../shared/base/address.ts';
import { sameKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import type { Contact, VaultContents } from '../../../shared/vault/vault.ts';
import { ContactKeyChanged } from '../../base/failure.ts';

export const contactOf = ({ contacts }: VaultContents, address: Address): Contact | undefined =>
  contacts[formatAddress(address)];

export const trustIn = (contact: Contact | undefined): Exclude<Trust, 'unproven'> =>
  contact ? (contact.verified ? 'verified' : 'pinned') : 'first';

export const hasChanged = (contact: Contact | undefined, { keys }: Holder): boolean =>
  contact !== undefined && !sameKeys(contact.keys, keys);

/**
 * Only once a call has shown that someone holds the keys, which no decoy does. Throws if another call, device or
 * contact link has pinned others since this call began.
 */
export function pinContact(vault: VaultContents, holder: Holder): void {
  if (hasChanged(contactOf(vault, holder.address), holder)) throw new ContactKeyChanged(holder);
  vault.contacts[formatAddress(holder.address)] ??= { keys: holder.keys, verified: false };
}

export function repinContact(vault: VaultContents, { address, keys }: Holder, verified: boolean): void {
  vault.contacts[formatAddress(address)] = { ...contactOf(vault, address), keys, verified };
}

/**
 * What stands behind a name: a key seen for the first time, the key of earlier calls, one whose words were
 * compared, or no key at all.
 */
export type Trust = 'first' | 'pinned' | 'verified' | 'unproven';
