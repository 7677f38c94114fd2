/** The keys that the account has pinned for people. */
import { type Address, formatAddress } from '../../../shared/base/address.ts';
import { type PublicKeys, sameKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import { succeeds } from '../../../shared/call-keys/succession.ts';
import type { Contact, VaultContents } from '../../../shared/vault/vault.ts';
import { ContactKeyChanged } from '../../base/failure.ts';

export const contactOf = ({ contacts }: VaultContents, address: Address): Contact | undefined =>
  contacts[formatAddress(address)];

export const trustIn = (contact: Contact | undefined): Exclude<Trust, 'unproven'> =>
  contact ? (contact.verified ? 'verified' : 'pinned') : 'first';

export const hasChanged = (contact: Contact | undefined, { keys, replaces = keys }: Holder): boolean =>
  contact !== undefined && !sameKeys(contact.keys, keys) && !sameKeys(contact.keys, replaces);

/** Notes in the holder that their keys were renewed, if the pinned ones vouch for that. */
export async function followRenewal(vault: VaultContents, holder: Holder): Promise<Holder> {
  const contact = contactOf(vault, holder.address);
  const isRenewed = contact && hasChanged(contact, holder) && (await succeeds(contact.keys, holder));
  return isRenewed ? { ...holder, replaces: contact.keys } : holder;
}

/** It takes the place only of the keys that it `replaces`. They stay verified, if they were. */
export function addPin(
  vault: VaultContents,
  address: string,
  { keys, replaces }: Pick<Holder, 'keys' | 'replaces'>,
): void {
  const contact = vault.contacts[address];
  if (!contact) vault.contacts[address] = { keys, verified: false };
  else if (replaces && sameKeys(contact.keys, replaces)) replacePin(vault, address, keys, contact.verified);
}

/**
 * Only once a call has shown that someone holds the keys, which no decoy does. Throws if another call, device or
 * contact link has pinned others since this call began.
 */
export function pinContact(vault: VaultContents, holder: Holder): void {
  if (hasChanged(contactOf(vault, holder.address), holder)) throw new ContactKeyChanged(holder);
  addPin(vault, formatAddress(holder.address), holder);
}

export function replacePin(vault: VaultContents, address: string, keys: PublicKeys, verified: boolean): void {
  const before = vault.contacts[address];
  const replaced = before && !sameKeys(before.keys, keys) && { replaced: before.keys.signing };
  vault.contacts[address] = { ...before, ...replaced, keys, verified };
}

export function repinContact(vault: VaultContents, { address, keys }: Holder, verified: boolean): void {
  replacePin(vault, formatAddress(address), keys, verified);
}

/**
 * What stands behind a name: a key seen for the first time, the key of earlier calls, one whose words were
 * compared, or no key at all.
 */
export type Trust = 'first' | 'pinned' | 'verified' | 'unproven';
