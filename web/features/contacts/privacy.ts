/** The privacy settings, which follow the account to every browser. */

import { SEALS } from '../../../shared/sealed-id/modes.ts';
import { lengthOf, type VaultContents } from '../../../shared/vault/vault.ts';
import { DEFAULT_PREFERENCES, type Preferences } from '../../phone/home/preferences.ts';
import { privacy } from './sections.ts';

/** The section always takes this much, so a vault's size says nothing of what was chosen. */
const PRIVACY_BYTES = 256;

const NAMES = ['mode', 'showName', 'onlyToVerified', 'allowDirect'] as const;

export type Privacy = Pick<Preferences, (typeof NAMES)[number]>;

/** Those of some preferences that belong to the account. */
export const privacyIn = (preferences: Partial<Preferences>): Partial<Privacy> =>
  Object.fromEntries(NAMES.filter((name) => name in preferences).map((name) => [name, preferences[name]]));

export const privacyOf = (vault: VaultContents): Privacy =>
  privacyIn({ ...DEFAULT_PREFERENCES, ...privacy.of(vault) }) as Privacy;

export function changePrivacy(vault: VaultContents, change: Partial<Privacy>): void {
  const chosen = { ...privacy.of(vault), ...change, padding: '' };
  chosen.padding = ' '.repeat(Math.max(0, PRIVACY_BYTES - lengthOf(chosen)));
  privacy.set(vault, chosen);
}

/** The higher, the more a choice hides. */
function strictness(name: keyof Privacy, { mode, ...switches }: Privacy): number {
  if (name === 'mode') return Object.values(SEALS[mode]).filter(Boolean).length;
  return Number(switches[name] === (name === 'onlyToVerified'));
}

/**
 * For the settings that one browser kept for itself. Once the account has settings, other browsers go by them, so
 * they change only where these hide more.
 */
export function adoptPrivacy(vault: VaultContents, choices: Partial<Privacy>): void {
  const theirs = { ...DEFAULT_PREFERENCES, ...choices };
  const isFirst = privacy.of(vault).padding === '';
  const taken = NAMES.filter(
    (name) => isFirst || strictness(name, theirs) > strictness(name, privacyOf(vault)),
  );
  changePrivacy(vault, Object.fromEntries(taken.map((name) => [name, theirs[name]])));
}
