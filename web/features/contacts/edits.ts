/**
 * Each change is data that names only what it changes, and may be applied twice. So it can wait on the device,
 * and it merges with whatever other devices have written meanwhile.
 */
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import type { PublicKeys } from '../../../shared/call-keys/account-keys.ts';
import { carryOver } from '../../../shared/vault/forks.ts';
import { lengthOf, type VaultContents } from '../../../shared/vault/vault.ts';
import { pinDomain } from '../../phone/home/documents.ts';
import { addPin, replacePin } from '../../phone/keys/contacts.ts';
import { changeHistory, withEntry } from './history.ts';
import { adoptPrivacy, changePrivacy, type Privacy } from './privacy.ts';
import { callScreening, deviceNames, type Entry, history, names, roaming } from './sections.ts';

export type Edit =
  | { type: 'name'; address: string; name: string }
  | { type: 'verify'; address: string; keys: PublicKeys }
  /** Neither takes the place of a key that is pinned already, unless it `replaces` that one. */
  | {
      type: 'pin';
      contact?: { address: string; keys: PublicKeys; replaces?: PublicKeys };
      domain?: { name: string; signingKey: string };
    }
  | { type: 'forget'; address: string }
  | { type: 'block'; whom: string; on: boolean }
  | { type: 'doNotDisturb' | 'refuseHidden' | 'keepHistory'; on: boolean }
  | { type: 'privacy' | 'adoptPrivacy'; choices: Partial<Privacy> }
  | { type: 'roam'; domain: string; on: boolean }
  /** `clears` is the history's when the call was noted. If it has been cleared since, the entry is left out. */
  | { type: 'call'; entry: Entry | undefined; clears?: number }
  | { type: 'seen' | 'erase'; ids: string[] }
  /** With `clears`, it does nothing if the history has been cleared since, as by this same edit. */
  | { type: 'clearHistory'; clears?: number }
  /** The vault as this browser had it before it got a new key or new credentials. */
  | { type: 'carry'; seen: VaultContents }
  /** Without a name, the device's is forgotten. */
  | { type: 'device'; id: string; name?: string };

const among =
  (...types: Edit['type'][]) =>
  ({ type }: Edit): boolean =>
    types.includes(type);

const isAutomatic = among('pin', 'call', 'seen', 'roam', 'carry');
const isSwitch = among('doNotDisturb', 'refuseHidden', 'keepHistory', 'privacy', 'adoptPrivacy');

/** The person made it, and must be told if it is not saved. */
export const isByHand = (edit: Edit): boolean => !isAutomatic(edit);

/** A switch must move when it is pressed. */
export const isShownAtOnce = (edit: Edit): boolean => isAutomatic(edit) || isSwitch(edit);

/** A write for these would tell the home that a key was new, or that a missed call was not a blocked one. */
export const needsWrite = (edit: Edit): boolean => !among('pin', 'seen')(edit);

/** Keeps a home from turning the vault back while the browser has no copy that it can open. */
export const carrying = (seen: VaultContents | undefined): Edit[] => (seen ? [{ type: 'carry', seen }] : []);

/** For what each write adds by itself, such as a digit of the edition. */
const SPARE_BYTES = 512;

/** Edits that make a vault no larger always fit. */
export function fits(vault: VaultContents, edits: Edit[]): boolean {
  return (
    lengthOf(withEdits(vault, edits)) <= Math.max(ACCOUNT_LIMITS.vaultBytes - SPARE_BYTES, lengthOf(vault))
  );
}

export function withEdits(vault: VaultContents, edits: Iterable<Edit>): VaultContents {
  const copy = structuredClone(vault);
  for (const edit of edits) applyEdit(copy, edit);
  return copy;
}

const isOvertaken = (vault: VaultContents, { clears }: { clears?: number }): boolean =>
  clears !== undefined && clears < (history.of(vault).clears ?? 0);

export function applyEdit(vault: VaultContents, edit: Edit): void {
  switch (edit.type) {
    case 'name':
      names.of(vault)[edit.address] = edit.name;
      break;
    case 'verify':
      replacePin(vault, edit.address, edit.keys, true);
      break;
    case 'pin': {
      const { contact, domain } = edit;
      if (contact) addPin(vault, contact.address, contact);
      if (domain) pinDomain(vault, { domain: domain.name, signingKey: domain.signingKey });
      break;
    }
    case 'forget':
      delete names.of(vault)[edit.address];
      delete vault.contacts[edit.address];
      break;
    case 'block': {
      const others = callScreening.of(vault).blocked.filter((whom) => whom !== edit.whom);
      callScreening.of(vault).blocked = edit.on ? [...others, edit.whom] : others;
      break;
    }
    case 'doNotDisturb':
    case 'refuseHidden':
      callScreening.of(vault)[edit.type] = edit.on;
      break;
    case 'keepHistory':
      history.of(vault).keep = edit.on;
      changeHistory(vault, (entries) => entries);
      break;
    case 'privacy':
      changePrivacy(vault, edit.choices);
      break;
    case 'adoptPrivacy':
      adoptPrivacy(vault, edit.choices);
      break;
    case 'roam': {
      const others = roaming.of(vault).filter((domain) => domain !== edit.domain);
      roaming.set(vault, edit.on ? [...others, edit.domain] : others);
      break;
    }
    case 'call': {
      const entry = isOvertaken(vault, edit) ? undefined : edit.entry;
      changeHistory(vault, (entries) => (entry ? withEntry(entries, entry) : entries));
      break;
    }
    case 'seen':
      changeHistory(vault, (all) =>
        all.map((one) => (edit.ids.includes(one.id) ? { ...one, seen: true } : one)),
      );
      break;
    case 'erase':
      changeHistory(vault, (entries) => entries.filter(({ id }) => !edit.ids.includes(id)));
      break;
    case 'clearHistory':
      if (isOvertaken(vault, edit)) break;
      history.of(vault).clears = (history.of(vault).clears ?? 0) + 1;
      changeHistory(vault, () => []);
      break;
    case 'carry':
      carryOver(vault, structuredClone(edit.seen));
      break;
    case 'device':
      if (edit.name === undefined) delete deviceNames.of(vault)[edit.id];
      else deviceNames.of(vault)[edit.id] = edit.name;
      break;
  }
}
