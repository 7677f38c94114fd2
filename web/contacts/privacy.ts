/** The privacy settings, which follow the account to every browser. */
import { lengthOf, type VaultContents } from '../../shared/call-keys/vault.ts';
import { SEALS } from '../../shared/modes.ts';
import { DEFAULT_PREFERENCES, type Preferences } from '../phone/preferences.ts';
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
function strictness(name: keyof Privacy, { mode, ...switches }: Partial<Privacy>): number {
  if (name === 'mode') return mode ? Object.values(SEALS[mode]).filter(Boolean).length : -1;
  if (switches[name] === undefined) return -1;
  return Number(switches[name] === (name === 'onlyToVerified'));
}

/** For choices that one browser kept for itself. Where the account has another, the one that hides more stands. */
export function adoptPrivacy(vault: VaultContents, theirs: Partial<Privacy>): void {
  const stricter = NAMES.filter((name) => strictness(name, theirs) > strictness(name, privacy.of(vault)));
  changePrivacy(vault, Object.fromEntries(stricter.map((name) => [name, theirs[name]])));
}
