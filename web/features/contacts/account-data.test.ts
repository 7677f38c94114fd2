import { hash } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ACCOUNT_LIMITS, CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { revisionTag } from '../../../shared/sip/account-watch.ts';
import { digestSecret } from '../../../shared/sip/digest.ts';
import { lengthOf, newVault } from '../../../shared/vault/vault.ts';
import { pinContact } from '../../phone/keys/contacts.ts';
import { PATIENCE_MS, RING_WRITE_MS, RINGS_AT_ONCE } from './account-data.ts';
import { privacyOf } from './privacy.ts';
import { callScreening, history, names } from './sections.ts';
import { accountWithBrowsers } from './testing/browsers.ts';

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
    const { home, device } = await accountWithBrowsers();
    const { data } = await device();
    await data.edit(setting);
    await data.callEnded(entry);
    // The person looks at their missed calls, and the phone registers.
    if (entry) await data.hold({ type: 'seen', ids: [entry.id] });
    await data.sendWaiting();
    await vi.advanceTimersByTimeAsync(3_600_000);
    traces.push(home.seen);
  }
  expect(writesOf({ seen: traces[0] }).map(({ at }) => at)).toEqual([0, 0, 0]);
  for (const trace of traces) expect(trace).toEqual(traces[0]);
});

test('an edit just after a call is at the home before it shows', async () => {
  const { home, device } = await accountWithBrowsers();
  const { data } = await device();
  await data.callEnded(call());
  const resume = stall(home);
  const saved = data.edit(name(JULIA, 'Julia'), { type: 'block', whom: JULIA, on: true });
  expect(names.of(data.contents)).toEqual({});
  resume();
  await saved;
  for (const { contents } of [data, (await device()).data])
    expect(contents).toMatchObject({ names: { [JULIA]: 'Julia' }, peace: { blocked: [JULIA] } });
});

test('an edit that the home sits on is called unsaved, until it is saved', async () => {
  const { home, device } = await accountWithBrowsers();
  const { data, store } = await device();
  const resume = stall(home);
  void data.edit(name(JULIA, 'Julia'));
  vi.advanceTimersByTime(PATIENCE_MS);
  expect([data.trouble?.code, names.of(data.contents)]).toEqual(['server_unreachable', { [JULIA]: 'Julia' }]);
  resume();
  await until(() => !data.trouble);
  expect([data.unsaved, await store.held()]).toEqual([[], []]);
});

test('a device fetches the vault when it is told of a revision that it lacks, and only then', async () => {
  const { home, device } = await accountWithBrowsers();
  const [writer, reader] = [await device(), await device()];
  await writer.data.edit({ type: 'doNotDisturb', on: true });
  const secret = digestSecret((text) => hash('sha256', text), 'winston', 'minitrue.org', 'secret');
  const tag = await revisionTag(secret, home.revision);
  home.seen = [];
  await writer.vault.catchUp(tag);
  reader.data.announce(tag);
  await until(() => callScreening.of(reader.data.contents).doNotDisturb);
  expect(home.seen).toHaveLength(1);
});

test('a minute of rings, or of made-up notices, costs few requests and loses no call', async () => {
  const { home, device } = await accountWithBrowsers();
  const { data, vault, store } = await device();
  home.seen = [];
  for (let second = 0; second < 60; second++) {
    await data.callEnded(call({ id: `${second}` }));
    for (let notices = 0; notices < 10; notices++) data.announce('made up');
    await data.sendWaiting();
    vi.advanceTimersByTime(1000);
    await store.inTurn(() => store.inTurn(() => {}), 'edits');
  }
  const writes = writesOf(home).length;
  expect(writes).toBe(RINGS_AT_ONCE + 60_000 / RING_WRITE_MS);
  expect(home.seen.length - 2 * writes).toBeLessThanOrEqual(40);
  expect(history.of(await vault.read()).entries).toHaveLength(60);
});

test('a clearing that is sent twice erases no later call', async () => {
  const { home, device } = await accountWithBrowsers();
  const [{ data, vault }, other] = [await device(), await device()];
  await data.callEnded(call());
  home.losesReplies = true;
  await data.edit({ type: 'clearHistory', clears: 0 });
  home.losesReplies = false;
  await other.data.sync();
  await other.data.callEnded(call({ id: 'later' }));
  await data.sendWaiting();
  expect(history.of(await vault.read()).entries).toMatchObject([{ id: 'later' }]);
});

test('a call that waited on one device does not come back after another has cleared the history', async () => {
  const { device } = await accountWithBrowsers();
  const [{ data, vault }, other] = [await device(), await device()];
  await data.noteCall(call());
  await other.data.edit({ type: 'clearHistory', clears: 0 });
  await data.sendWaiting();
  expect(JSON.stringify(await vault.read())).not.toContain('miniluv');
});

test("a domain's pin goes with its last call and its last contact", async () => {
  const { data, vault } = await (await accountWithBrowsers()).device();
  await data.edit(name(JULIA, 'Julia'), { type: 'roam', domain: 'visited.org', on: true });
  for (const domain of ['minitrue.org', 'miniluv.org', 'minipax.org', 'visited.org'])
    await data.pin(issuer(domain));
  await data.callEnded(call({ domain: 'minipax.org' }));
  expect(domainsOf(await vault.read())).toHaveLength(4);
  await data.edit({ type: 'clearHistory' });
  expect(domainsOf(await vault.read())).toEqual(['minitrue.org', 'miniluv.org', 'visited.org']);
  await data.edit({ type: 'forget', address: JULIA }, { type: 'roam', domain: 'visited.org', on: false });
  expect(JSON.stringify(await vault.read())).not.toMatch(/miniluv|minipax|visited/);
});

test('of the privacy settings that two browsers kept for themselves, those that hide more stand', async () => {
  const choices = [
    { mode: 'plain', showName: true, onlyToVerified: true, allowDirect: false },
    { mode: 'privasip1-ecies', showName: false, onlyToVerified: false, allowDirect: true },
  ];
  for (const order of [choices, choices.toReversed()]) {
    const { device } = await accountWithBrowsers();
    for (const choices of order) await (await device()).data.edit({ type: 'adoptPrivacy', choices });
    expect(privacyOf((await device()).data.contents)).toEqual({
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
    const { device } = await accountWithBrowsers();
    for (const choices of order) {
      const { data } = await device();
      await (choices ? data.edit({ type: 'adoptPrivacy', choices }) : data.flush());
    }
    const { contents } = (await device()).data;
    expect(privacyOf(contents)).toMatchObject({
      mode: 'privasip2-ecies',
      showName: false,
      allowDirect: false,
    });
  }
});

test('no flood of rings keeps a call that was taken out of the history', async () => {
  const { data, vault } = await (await accountWithBrowsers()).device();
  for (let ring = 0; ring < 60; ring++) await data.noteCall(ring % 2 ? call({ id: `${ring}` }) : undefined);
  expect(data.waiting).toHaveLength(CLIENT_LIMITS.unsavedCalls);
  await data.callEnded(call({ id: 'taken', result: 'answered' }));
  expect(history.of(await vault.read()).entries).toContainEqual(expect.objectContaining({ id: 'taken' }));
});

test("devices that edit at once lose none of each other's changes, and list a call once", async () => {
  const { device } = await accountWithBrowsers();
  const copies = [(await device()).data, (await device()).data, (await device()).data];
  const accounts = [call({ result: 'elsewhere' }), call({ result: 'answered', seconds: 9 }), call()];
  await Promise.all(
    copies.map(async (data, i) => {
      await data.edit(name(`${i}@miniluv.org`, `No. ${i}`), { type: 'block', whom: `@${i}.org`, on: true });
      await data.callEnded(accounts[i]);
    }),
  );
  const { contents } = (await device()).data;
  expect(Object.values(names.of(contents)).sort()).toEqual(['No. 0', 'No. 1', 'No. 2']);
  expect(callScreening.of(contents).blocked).toHaveLength(3);
  expect(history.of(contents).entries).toEqual([accounts[1]]);
});

test('an edit made while the home is down survives a reload, and is sent again unasked', async () => {
  const { home, device } = await accountWithBrowsers();
  const { data, store } = await device();
  home.down = true;
  await data.edit(name(JULIA, 'Julia'));
  await data.edit({ type: 'doNotDisturb', on: true });
  expect([data.trouble.code, data.unsaved.length]).toEqual(['server_unreachable', 2]);
  data.close();
  expect((await store.held()).map(({ sealed }) => Buffer.from(sealed)).join()).not.toContain('julia');
  const reloaded = (await device(store)).data;
  await expect(reloaded.sendWaiting()).rejects.toThrow('server_unreachable');
  expect(names.of(reloaded.contents)).toEqual({ [JULIA]: 'Julia' });
  home.down = false;
  vi.advanceTimersByTime(1000);
  await until(() => !reloaded.trouble);
  expect((await device()).data.contents).toMatchObject({
    names: { [JULIA]: 'Julia' },
    peace: { doNotDisturb: true },
  });
  expect(await store.held()).toEqual([]);
});

const [real, swapped] = [(await newVault()).keys.public, (await newVault()).keys.public];
const pinning = (keys) => (vault) =>
  pinContact(vault, { address: { user: 'julia', domain: 'miniluv.org' }, keys });

test('a home that refuses to store a verified key gets no call under another, in any tab', async () => {
  const { home, device } = await accountWithBrowsers();
  const { data, store } = await device();
  const other = (await device(store)).data;
  home.down = true;
  await data.edit({ type: 'verify', address: JULIA, keys: real });
  home.down = false;
  for (const vault of [await data.sync(), await other.read()])
    expect(vault.contacts[JULIA]).toEqual({ keys: real, verified: true });
  await expect(other.update(pinning(swapped))).rejects.toThrow('contact_key_changed');
  expect((await other.update(pinning(real))).contacts[JULIA]).toEqual({ keys: real, verified: true });
});

test('a pin counts at once and after a reload, though the home sits on every request', async () => {
  const { home, device } = await accountWithBrowsers();
  const { data, store } = await device();
  stall(home);
  void data.flush();
  const holder = (keys) => ({ address: { user: 'julia', domain: 'miniluv.org' }, keys });
  await data.pin({ holder: holder(real), ...issuer('miniluv.org') });
  const reloaded = (await device(store)).data;
  expect(await reloaded.pin({ holder: holder(swapped) })).toMatchObject({
    contacts: { [JULIA]: { keys: real } },
    domains: [['miniluv.org', 'key']],
  });
});

test('a contact who was forgotten just after a call keeps the pin of the next', async () => {
  const { data, vault } = await (await accountWithBrowsers()).device();
  await data.update(pinning(swapped));
  await data.callEnded(call());
  await data.edit({ type: 'forget', address: JULIA });
  expect((await data.sync()).contacts).toEqual({});
  await data.update(pinning(real));
  await data.callEnded(call({ id: 'two' }));
  expect((await vault.read()).contacts[JULIA].keys).toEqual(real);
});

test("before the browser's key goes, one tab sends what another has left waiting", async () => {
  const { device } = await accountWithBrowsers();
  const first = await device();
  const second = await device(first.store);
  await first.data.callEnded(call());
  await first.data.hold({ type: 'block', whom: JULIA, on: true });
  await second.data.sendWaiting();
  expect(callScreening.of((await device()).data.contents).blocked).toEqual([JULIA]);
});

test("an edit left under an earlier password's key holds up no other", async () => {
  const earlier = await (await accountWithBrowsers()).device();
  await earlier.data.hold({ type: 'seen', ids: ['one'] });
  const { data, store, vault } = await (await accountWithBrowsers()).device();
  await store.hold(await earlier.store.held());
  await data.edit({ type: 'doNotDisturb', on: true });
  expect(callScreening.of(await vault.read()).doNotDisturb).toBe(true);
});

test('a full vault refuses a contact, goes without a history, and can still be emptied', async () => {
  const { device } = await accountWithBrowsers();
  const { data, vault } = await device();
  await vault.update((contents) => {
    names.of(contents)[JULIA] = 'x'.repeat(ACCOUNT_LIMITS.vaultBytes - lengthOf(contents) - 60);
  });
  await expect(data.edit(name('syme@minitrue.org', 's'.repeat(60)))).rejects.toThrow('vault_full');
  await data.callEnded(call());
  await data.edit({ type: 'forget', address: JULIA });
  await data.flush();
  expect(names.of(await vault.read())).toEqual({});
});
