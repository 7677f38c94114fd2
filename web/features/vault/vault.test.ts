import { beforeEach, expect, test, vi } from 'vitest';
import { randomBytes } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { Vault } from './vault.ts';

const key = await importAesKey(randomBytes(32));
let stored: { revision: number; blob?: string };

beforeEach(() => {
  stored = { revision: 0 };
  vi.stubGlobal('fetch', async (_: string, { body }: { body?: string }) => {
    if (!body) return Response.json(stored);
    const { revision, blob } = JSON.parse(body);
    if (revision !== stored.revision) return Response.json({ error: 'vault_conflict' }, { status: 409 });
    stored = { revision: revision + 1, blob };
    return new Response(null, { status: 204 });
  });
});

function device(): Vault {
  let copy: string | undefined;
  let turn: Promise<unknown> = Promise.resolve();
  const store = {
    inTurn<T>(work: () => Promise<T>) {
      const result = turn.then(work, work);
      turn = result;
      return result;
    },
    vault: async () => copy,
    saveVault: async (blob: string) => {
      copy = blob;
    },
  };
  return new Vault({ username: 'winston', password: crypto.randomUUID(), realm: 'minitrue.org' }, key, store);
}

const pin = (vault: Vault, domain: string) =>
  vault.update(({ domains }) => void domains.push([domain, 'key']));

test("devices that race agree on one set of keys, and lose none of each other's pins", async () => {
  const devices = [device(), device(), device()];
  const results = await Promise.all(devices.map((vault, i) => pin(vault, `${i}.org`)));
  const { keys, domains } = await device().read();
  expect(results.map((result) => result.keys)).toEqual([keys, keys, keys]);
  expect(domains.map(([domain]) => domain).sort()).toEqual(['0.org', '1.org', '2.org']);
});

test('a home that serves an old vault, or none, takes no pin away and gets the newest back', async () => {
  const vault = device();
  await vault.sync();
  const old = stored;
  const { keys, domains } = await pin(vault, 'miniluv.org');
  for (const served of [old, { revision: 0 }]) {
    stored = served;
    expect(await vault.sync()).toMatchObject({ keys, domains });
    expect(await device().read()).toMatchObject({ keys, domains });
  }
});

test('a home that lets another device write on from an old vault undoes no block, pin or link', async () => {
  const [phone, laptop] = [device(), device()];
  await phone.sync();
  await laptop.sync();
  const old = stored;
  const blocks = { peace: { blocked: ['obrien@miniluv.org'] }, links: [{ alias: 'poster' }] };
  await phone.update((vault) => void Object.assign(vault, blocks));
  await pin(phone, 'miniluv.org');
  stored = old;
  for (const domain of ['a.org', 'b.org', 'c.org']) await pin(laptop, domain);
  for (const one of [phone, laptop]) {
    const vault = await one.sync();
    expect([vault.domains.length, vault]).toMatchObject([4, blocks]);
  }
  const { revision } = stored;
  await Promise.all([phone.sync(), laptop.sync()]);
  expect(stored.revision).toBe(revision);
});

test('a vault that does not open is never overwritten', async () => {
  stored = { revision: 3, blob: 'AQID' };
  await expect(device().sync()).rejects.toThrow('bad_vault');
  expect(stored).toEqual({ revision: 3, blob: 'AQID' });
});

test('a home that keeps a write which it called failed cannot serve it in place of the next', async () => {
  const vault = device();
  await vault.sync();
  const before = stored;
  const honest = fetch;
  vi.stubGlobal('fetch', async (url, init) => {
    const response = await honest(url, init);
    return init.body ? new Response(null, { status: 500 }) : response;
  });
  await expect(vault.update(() => {})).rejects.toThrow();
  const withheld = stored;
  stored = before;
  vi.stubGlobal('fetch', honest);
  const { domains } = await pin(vault, 'miniluv.org');
  stored = withheld;
  expect(await vault.sync()).toMatchObject({ domains });
});

test('a home that holds an answer back until a pin has been stored does not take the pin away', async () => {
  const vault = device();
  await vault.sync();
  const honest = fetch;
  let pinned: ReturnType<typeof pin> | undefined;
  vi.stubGlobal('fetch', async (url, init) => {
    vi.stubGlobal('fetch', honest);
    const old = await honest(url, init);
    pinned = pin(vault, 'miniluv.org');
    await Promise.race([pinned, new Promise((resolve) => setTimeout(resolve, 200))]);
    return old;
  });
  await vault.sync();
  await pinned;
  expect((await vault.read()).domains).toHaveLength(1);
});
