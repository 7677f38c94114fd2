import { hash } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import * as z from 'zod/mini';
import { revisionTag } from '../../shared/account-watch.ts';
import { MAX_VAULT_BYTES } from '../../shared/api.ts';
import { accountKeys, publicKeys } from '../../shared/call-keys/account-keys.ts';
import { lengthOf, newVault, openVault, sealVault } from '../../shared/call-keys/vault.ts';
import { digestSecret } from '../../shared/digest.ts';
import { pinContact } from '../phone/keys/contacts.ts';
import { MAX_WAITING_CALLS, PATIENCE_MS, RING_WRITE_MS, RINGS_AT_ONCE } from './book.ts';
import { privacyOf } from './privacy.ts';
import { history, names, peace } from './sections.ts';
import { household } from './testing/household.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] }));
afterEach(() => void vi.useRealTimers());

const JULIA = 'julia@miniluv.org';
const call = (fields = {}) => ({ id: 'one', at: 1, domain: 'miniluv.org', result: 'missed', ...fields });
const name = (address, name) => ({ type: 'name', address, name });
/** Without moving the clock, as `vi.waitFor` would. */
async function until(condition) {
  while (!condition()) await new Promise(setImmediate);
}

/** The home answers nothing until the result is called. */
function stall(home) {
  let resume;
  home.stall = new Promise((resolve) => {
    resume = resolve;
  });
  return resume;
}

const writesOf = ({ seen }) => seen.filter(({ size }) => size);
const domainsOf = ({ domains }) => domains.map(([domain]) => domain);
const issuer = (domain) => ({ issuer: { domain, signingKey: 'key' } });

test('every call ends with the same write, whoever called and whatever is kept of it', async () => {
  const stories = {
    hidden: [call()],
    blocked: [undefined],
    named: [call({ user: 'julia' })],
    longName: [call({ user: 'j'.repeat(48), domain: 'm'.repeat(253) })],
    historyOff: [call(), { type: 'keepHistory', on: false }],
    otherSettings: [call(), { type: 'privacy', choices: { mode: 'plain', showName: true } }],
  };
  const traces = [];
  for (const [entry, setting = { type: 'doNotDisturb', on: false }] of Object.values(stories)) {
    const { home, device } = await household();
    const { book } = await device();
    await book.edit(setting);
    await book.callEnded(entry);
    // The person looks at their missed calls, and the phone registers.
    if (entry) await book.hold({ type: 'seen', ids: [entry.id] });
    await book.sendWaiting();
    await vi.advanceTimersByTimeAsync(3_600_000);
    traces.push(home.seen);
  }
  expect(writesOf({ seen: traces[0] }).map(({ at }) => at)).toEqual([0, 0, 0]);
  for (const trace of traces) expect(trace).toEqual(traces[0]);
});

test('an edit just after a call is at the home before it shows', async () => {
  const { home, device } = await household();
  const { book } = await device();
  await book.callEnded(call());
  const resume = stall(home);
  const saved = book.edit(name(JULIA, 'Julia'), { type: 'block', whom: JULIA, on: true });
  expect(names.of(book.contents)).toEqual({});
  resume();
  await saved;
  for (const { contents } of [book, (await device()).book])
    expect(contents).toMatchObject({ names: { [JULIA]: 'Julia' }, peace: { blocked: [JULIA] } });
});

test('an edit that the home sits on is called unsaved, until it is saved', async () => {
  const { home, device } = await household();
  const { book, store } = await device();
  const resume = stall(home);
  void book.edit(name(JULIA, 'Julia'));
  vi.advanceTimersByTime(PATIENCE_MS);
  expect([book.trouble?.code, names.of(book.contents)]).toEqual(['server_unreachable', { [JULIA]: 'Julia' }]);
  resume();
  await until(() => !book.trouble);
  expect([book.unsaved, await store.held()]).toEqual([[], []]);
});

test('a device fetches the vault when it is told of a revision that it lacks, and only then', async () => {
  const { home, device } = await household();
  const [writer, reader] = [await device(), await device()];
  await writer.book.edit({ type: 'doNotDisturb', on: true });
  const secret = digestSecret((text) => hash('sha256', text), 'winston', 'minitrue.org', 'secret');
  const tag = await revisionTag(secret, home.revision);
  home.seen = [];
  await writer.vault.catchUp(tag);
  reader.book.announce(tag);
  await until(() => peace.of(reader.book.contents).doNotDisturb);
  expect(home.seen).toHaveLength(1);
});

test('a minute of rings, or of made-up notices, costs few requests and loses no call', async () => {
  const { home, device } = await household();
  const { book, vault, store } = await device();
  home.seen = [];
  for (let second = 0; second < 60; second++) {
    await book.callEnded(call({ id: `${second}` }));
    for (let notices = 0; notices < 10; notices++) book.announce('made up');
    await book.sendWaiting();
    vi.advanceTimersByTime(1000);
    await store.inTurn(() => store.inTurn(() => {}), 'edits');
  }
  const writes = writesOf(home).length;
  expect(writes).toBe(RINGS_AT_ONCE + 60_000 / RING_WRITE_MS);
  expect(home.seen.length - 2 * writes).toBeLessThanOrEqual(40);
  expect(history.of(await vault.read()).entries).toHaveLength(60);
});

test('a clearing that is sent twice erases no later call', async () => {
  const { home, device } = await household();
  const [{ book, vault }, other] = [await device(), await device()];
  await book.callEnded(call());
  home.losesReplies = true;
  await book.edit({ type: 'clearHistory', clears: 0 });
  home.losesReplies = false;
  await other.book.sync();
  await other.book.callEnded(call({ id: 'later' }));
  await book.sendWaiting();
  expect(history.of(await vault.read()).entries).toMatchObject([{ id: 'later' }]);
});

test('a call that waited on one device does not come back after another has cleared the history', async () => {
  const { device } = await household();
  const [{ book, vault }, other] = [await device(), await device()];
  await book.noteCall(call());
  await other.book.edit({ type: 'clearHistory', clears: 0 });
  await book.sendWaiting();
  expect(JSON.stringify(await vault.read())).not.toContain('miniluv');
});

test("a domain's pin goes with its last call and its last contact", async () => {
  const { book, vault } = await (await household()).device();
  await book.edit(name(JULIA, 'Julia'), { type: 'roam', domain: 'visited.org', on: true });
  for (const domain of ['minitrue.org', 'miniluv.org', 'minipax.org', 'visited.org'])
    await book.pin(issuer(domain));
  await book.callEnded(call({ domain: 'minipax.org' }));
  expect(domainsOf(await vault.read())).toHaveLength(4);
  await book.edit({ type: 'clearHistory' });
  expect(domainsOf(await vault.read())).toEqual(['minitrue.org', 'miniluv.org', 'visited.org']);
  await book.edit({ type: 'forget', address: JULIA }, { type: 'roam', domain: 'visited.org', on: false });
  expect(JSON.stringify(await vault.read())).not.toMatch(/miniluv|minipax|visited/);
});

test('of the privacy settings that two browsers kept for themselves, those that hide more stand', async () => {
  const choices = [
    { mode: 'plain', showName: true, onlyToVerified: true, allowDirect: false },
    { mode: 'privasip1-ecies', showName: false, onlyToVerified: false, allowDirect: true },
  ];
  for (const order of [choices, choices.toReversed()]) {
    const { device } = await household();
    for (const choices of order) await (await device()).book.edit({ type: 'adoptPrivacy', choices });
    expect(privacyOf((await device()).book.contents)).toEqual({
      mode: 'privasip1-ecies',
      showName: false,
      onlyToVerified: true,
      allowDirect: false,
    });
  }
});

test("another browser's old choice never makes a browser on the defaults hide less", async () => {
  const lax = { mode: 'plain', showName: true, allowDirect: true };
  for (const order of [
    [lax, {}],
    [{}, lax],
    [undefined, lax],
  ]) {
    const { device } = await household();
    for (const choices of order) {
      const { book } = await device();
      await (choices ? book.edit({ type: 'adoptPrivacy', choices }) : book.flush());
    }
    const { contents } = (await device()).book;
    expect(privacyOf(contents)).toMatchObject({
      mode: 'privasip2-ecies',
      showName: false,
      allowDirect: false,
    });
  }
});

test('no flood of rings keeps a call that was taken out of the history', async () => {
  const { book, vault } = await (await household()).device();
  for (let ring = 0; ring < 60; ring++) await book.noteCall(ring % 2 ? call({ id: `${ring}` }) : undefined);
  expect(book.waiting).toHaveLength(MAX_WAITING_CALLS);
  await book.callEnded(call({ id: 'taken', result: 'answered' }));
  expect(history.of(await vault.read()).entries).toContainEqual(expect.objectContaining({ id: 'taken' }));
});

test("devices that edit at once lose none of each other's changes, and list a call once", async () => {
  const { device } = await household();
  const books = [(await device()).book, (await device()).book, (await device()).book];
  const accounts = [call({ result: 'elsewhere' }), call({ result: 'answered', seconds: 9 }), call()];
  await Promise.all(
    books.map(async (book, i) => {
      await book.edit(name(`${i}@miniluv.org`, `No. ${i}`), { type: 'block', whom: `@${i}.org`, on: true });
      await book.callEnded(accounts[i]);
    }),
  );
  const { contents } = (await device()).book;
  expect(Object.values(names.of(contents)).sort()).toEqual(['No. 0', 'No. 1', 'No. 2']);
  expect(peace.of(contents).blocked).toHaveLength(3);
  expect(history.of(contents).entries).toEqual([accounts[1]]);
});

test('an edit made while the home is down survives a reload, and is sent again unasked', async () => {
  const { home, device } = await household();
  const { book, store } = await device();
  home.down = true;
  await book.edit(name(JULIA, 'Julia'));
  await book.edit({ type: 'doNotDisturb', on: true });
  expect([book.trouble.code, book.unsaved.length]).toEqual(['server_unreachable', 2]);
  book.close();
  expect((await store.held()).map(({ sealed }) => Buffer.from(sealed)).join()).not.toContain('julia');
  const reloaded = (await device(store)).book;
  await expect(reloaded.sendWaiting()).rejects.toThrow('server_unreachable');
  expect(names.of(reloaded.contents)).toEqual({ [JULIA]: 'Julia' });
  home.down = false;
  vi.advanceTimersByTime(1000);
  await until(() => !reloaded.trouble);
  expect((await device()).book.contents).toMatchObject({
    names: { [JULIA]: 'Julia' },
    peace: { doNotDisturb: true },
  });
  expect(await store.held()).toEqual([]);
});

const [real, swapped] = [(await newVault()).keys.public, (await newVault()).keys.public];
const pinning = (keys) => (vault) =>
  pinContact(vault, { address: { user: 'julia', domain: 'miniluv.org' }, keys });

test('a home that refuses to store a verified key gets no call under another, in any tab', async () => {
  const { home, device } = await household();
  const { book, store } = await device();
  const other = (await device(store)).book;
  home.down = true;
  await book.edit({ type: 'verify', address: JULIA, keys: real });
  home.down = false;
  for (const vault of [await book.sync(), await other.read()])
    expect(vault.contacts[JULIA]).toEqual({ keys: real, verified: true });
  await expect(other.update(pinning(swapped))).rejects.toThrow('contact_key_changed');
  expect((await other.update(pinning(real))).contacts[JULIA]).toEqual({ keys: real, verified: true });
});

test('a pin counts at once and after a reload, though the home sits on every request', async () => {
  const { home, device } = await household();
  const { book, store } = await device();
  stall(home);
  void book.flush();
  const holder = (keys) => ({ address: { user: 'julia', domain: 'miniluv.org' }, keys });
  await book.pin({ holder: holder(real), ...issuer('miniluv.org') });
  const reloaded = (await device(store)).book;
  expect(await reloaded.pin({ holder: holder(swapped) })).toMatchObject({
    contacts: { [JULIA]: { keys: real } },
    domains: [['miniluv.org', 'key']],
  });
});

test('a contact who was forgotten just after a call keeps the pin of the next', async () => {
  const { book, vault } = await (await household()).device();
  await book.update(pinning(swapped));
  await book.callEnded(call());
  await book.edit({ type: 'forget', address: JULIA });
  expect((await book.sync()).contacts).toEqual({});
  await book.update(pinning(real));
  await book.callEnded(call({ id: 'two' }));
  expect((await vault.read()).contacts[JULIA].keys).toEqual(real);
});

test("before the browser's key goes, one tab sends what another has left waiting", async () => {
  const { device } = await household();
  const first = await device();
  const second = await device(first.store);
  await first.book.callEnded(call());
  await first.book.hold({ type: 'block', whom: JULIA, on: true });
  await second.book.sendWaiting();
  expect(peace.of((await device()).book.contents).blocked).toEqual([JULIA]);
});

test("an edit left under an earlier password's key holds up no other", async () => {
  const earlier = await (await household()).device();
  await earlier.book.hold({ type: 'seen', ids: ['one'] });
  const { book, store, vault } = await (await household()).device();
  await store.hold(await earlier.store.held());
  await book.edit({ type: 'doNotDisturb', on: true });
  expect(peace.of(await vault.read()).doNotDisturb).toBe(true);
});

test('a vault of the first release opens whole, and a write by that release loses nothing', async () => {
  const released = z.looseObject({
    edition: z.int(),
    keys: accountKeys,
    domains: z.array(z.tuple([z.string(), z.string()])),
    contacts: z.record(z.string(), z.looseObject({ keys: publicKeys, verified: z.boolean() })),
  });
  const { key, home, device } = await household();
  const old = { ...(await newVault()), edition: 3, domains: [['miniluv.org', 'key']] };
  old.contacts[JULIA] = { keys: old.keys.public, verified: true };
  Object.assign(home, { revision: 3, blob: await sealVault(old, key) });
  const { book, vault } = await device();
  await book.edit(name(JULIA, 'Julia'), { type: 'call', entry: call() }, { type: 'doNotDisturb', on: true });
  const before = await vault.read();
  expect(before).toMatchObject({ ...old, edition: 4 });

  const rewritten = { ...released.parse(await openVault(home.blob, key)), edition: 5 };
  Object.assign(home, { revision: 5, blob: await sealVault(rewritten, key) });
  expect(await vault.sync()).toEqual({ ...before, edition: 5 });
});

test('a full vault refuses a contact, goes without a history, and can still be emptied', async () => {
  const { device } = await household();
  const { book, vault } = await device();
  await vault.update((contents) => {
    names.of(contents)[JULIA] = 'x'.repeat(MAX_VAULT_BYTES - lengthOf(contents) - 60);
  });
  await expect(book.edit(name('syme@minitrue.org', 's'.repeat(60)))).rejects.toThrow('vault_full');
  await book.callEnded(call());
  await book.edit({ type: 'forget', address: JULIA });
  await book.flush();
  expect(names.of(await vault.read())).toEqual({});
});
