/** The keys that the account has pinned for people. */
import { type Address, formatAddress } from '../../../shared/address.ts';
import { sameKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import type { Contact, VaultContents } from '../../../shared/call-keys/vault.ts';
import type { Trust } from '../call-state.ts';

export const contactOf = ({ contacts }: VaultContents, address: Address): Contact | undefined =>
  contacts[formatAddress(address)];

export const trustIn = (contact: Contact | undefined): Exclude<Trust, 'unproven'> =>
  contact ? (contact.verified ? 'verified' : 'pinned') : 'first';

export const hasChanged = (contact: Contact | undefined, { keys }: Holder): boolean =>
  contact !== undefined && !sameKeys(contact.keys, keys);

/** Only once a call has shown that someone holds the keys. A decoy is therefore never pinned. */
export function pinContact(vault: VaultContents, { address, keys }: Holder): void {
  vault.contacts[formatAddress(address)] ??= { keys, verified: false };
}

export function repinContact(vault: VaultContents, { address, keys }: Holder, verified: boolean): void {
  vault.contacts[formatAddress(address)] = { ...contactOf(vault, address), keys, verified };
}
