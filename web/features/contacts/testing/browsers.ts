import { onTestFinished, vi } from 'vitest';
import { randomBytes } from '../../../../shared/base/bytes.ts';
import { importAesKey } from '../../../../shared/base/cipher.ts';
import { Vault } from '../../vault/vault.ts';
import { AccountData } from '../account-data.ts';
import { HeldEdits } from '../held-edits.ts';

/** What a browser keeps of an account, in memory. */
export function browserStore() {
  const held = new Map();
  let copy;
  const turns = {};
  return {
    inTurn(work, queue = 'vault') {
      turns[queue] = (turns[queue] ?? Promise.resolve()).then(work, work);
      return turns[queue];
    },
    vault: async () => copy,
    saveVault: async (blob) => {
      copy = blob;
    },
    held: async () => [...held.values()],
    hold: async (edits) => void edits.map((edit) => held.set(edit.id, edit)),
    release: async (ids) => void ids.map((id) => held.delete(id)),
  };
}

/** One account's home, which notes the time and size of each request, and any number of its devices. */
export async function accountWithBrowsers(key = undefined) {
  key ??= await importAesKey(randomBytes(32));
  const start = Date.now();
  const home = { revision: 0, blob: undefined, down: false, stall: undefined, seen: [] };
  vi.stubGlobal('fetch', async (_, { method, body = '{}' }) => {
    await home.stall;
    if (home.down) throw new TypeError('The home is down');
    const { revision, blob } = JSON.parse(body);
    home.seen.push({ method, at: Date.now() - start, size: blob?.length });
    if (!blob) return Response.json({ revision: home.revision, blob: home.blob });
    if (revision !== home.revision) return Response.json({ error: 'vault_conflict' }, { status: 409 });
    Object.assign(home, { revision: revision + 1, blob });
    if (home.losesReplies) throw new TypeError('The reply was lost');
    return new Response(null, { status: 204 });
  });

  /** With an earlier one's store, it is that browser after a reload. */
  async function device(store = browserStore()) {
    const vault = new Vault({ username: 'winston', password: 'secret', realm: 'minitrue.org' }, key, store);
    const data = new AccountData(vault, new HeldEdits(store, key), 'minitrue.org');
    onTestFinished(() => data.close());
    await vault.read();
    return { store, vault, data };
  }
  return { key, home, device };
}
