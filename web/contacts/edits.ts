/**
 * Each change is data that names only what it changes, and may be applied twice. So it can wait on the device,
 * and it merges with whatever other devices have written meanwhile.
 */
import type { PublicKeys } from '../../shared/call-keys/account-keys.ts';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import { changeHistory, withEntry } from './history.ts';
import { deviceNames, type Entry, history, names, peace } from './sections.ts';

export type Edit =
  | { type: 'name'; address: string; name: string }
  | { type: 'verify'; address: string; keys: PublicKeys }
  | { type: 'forget'; address: string }
  | { type: 'block'; whom: string; on: boolean }
  | { type: 'doNotDisturb' | 'refuseHidden' | 'keepHistory'; on: boolean }
  | { type: 'call'; entry: Entry }
  | { type: 'seen' | 'erase'; ids: string[] }
  | { type: 'clearHistory' }
  /** Without a name, the device's is forgotten. */
  | { type: 'device'; id: string; name?: string };

export function applyEdit(vault: VaultContents, edit: Edit): void {
  switch (edit.type) {
    case 'name':
      names.of(vault)[edit.address] = edit.name;
      break;
    case 'verify':
      vault.contacts[edit.address] = { ...vault.contacts[edit.address], keys: edit.keys, verified: true };
      break;
    case 'forget':
      delete names.of(vault)[edit.address];
      delete vault.contacts[edit.address];
      break;
    case 'block': {
      const others = peace.of(vault).blocked.filter((whom) => whom !== edit.whom);
      peace.of(vault).blocked = edit.on ? [...others, edit.whom] : others;
      break;
    }
    case 'doNotDisturb':
    case 'refuseHidden':
      peace.of(vault)[edit.type] = edit.on;
      break;
    case 'keepHistory':
      history.of(vault).keep = edit.on;
      changeHistory(vault, (entries) => entries);
      break;
    case 'call':
      changeHistory(vault, (entries) => withEntry(entries, edit.entry));
      break;
    case 'seen':
      changeHistory(vault, (all) =>
        all.map((one) => (edit.ids.includes(one.id) ? { ...one, seen: true } : one)),
      );
      break;
    case 'erase':
      changeHistory(vault, (entries) => entries.filter(({ id }) => !edit.ids.includes(id)));
      break;
    case 'clearHistory':
      changeHistory(vault, () => []);
      break;
    case 'device':
      if (edit.name === undefined) delete deviceNames.of(vault)[edit.id];
      else deviceNames.of(vault)[edit.id] = edit.name;
      break;
  }
}
