/** Real browsers call through Kamailio, and all traffic there and on each browser's own leg is searched. */

import { readFile } from 'node:fs/promises';
import { ACCOUNT_LIMITS } from '../../shared/base/limits.ts';
import { DEFAULT_MODE, MODES, type Mode, SEALS } from '../../shared/sealed-id/modes.ts';
import { expect, sharedWorkspace, test } from '../support/index.ts';
import { connectTls } from './connect-tls.ts';
import { findId } from './find-ids.ts';
import { linksInTurns } from './find-links.ts';
import { type Fixture, fromNow, lastTrace, type Subject, setUp, type Tap } from './fixture.ts';
import { requireKamailio } from './kamailio.ts';
import { kindOf, type Trace } from './traffic.ts';

/** Calls by each user. */
const ROUNDS = 3;
/** drachtio-server stalls on larger messages. */
const SIZE_LIMIT = 4096;
/** Three of the longest relay candidates: IPv6, with a related address. */
const RELAY_CANDIDATES = 3 * 160;

const workspace = sharedWorkspace();
let stage: Fixture;

test.beforeAll(async ({ browser }) => {
  requireKamailio();
  stage = await setUp(workspace, browser);
});

test.afterEach("the servers' logs hold no user ID", () => {
  const logs = stage.domains.map((domain) => domain.logs);
  expect(idsIn(logs, everyone())).toEqual([]);
});

const everyone = () => [...stage.callers, ...stage.callees];
const idsIn = (texts: string[], subjects: Subject[]) =>
  subjects.flatMap(({ person }) => findId(person.address, texts));
const setMode = (mode: Mode) => Promise.all(everyone().map(({ person }) => person.chooseMode(mode)));
const lastCall = (tap: Tap) => lastTrace(tap, 'INVITE', '200 BYE');

/**
 * Two pairs of users call in turn, so whatever is tied to a caller or to a callee tells the pairs apart.
 * Gives the calls as the proxy, the callers' legs and the callees' legs saw them, each in order of time.
 */
async function callInTurns(callees: [Subject, Subject], byeFrom: 'caller' | 'callee') {
  const seen = { proxy: [] as Trace[], callers: [] as Trace[], callees: [] as Trace[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const turn of [0, 1] as const) {
      const [caller, callee] = [stage.callers[turn], callees[turn]];
      const taps = { proxy: fromNow(stage.proxy), callers: fromNow(caller), callees: fromNow(callee) };
      await caller.person.call(callee.person);
      await (byeFrom === 'caller'
        ? caller.person.hangUp(callee.person)
        : callee.person.hangUp(caller.person));
      for (const place of ['proxy', 'callers', 'callees'] as const) {
        seen[place].push(await lastCall(taps[place]));
      }
    }
  }
  return seen;
}

MODES.filter((mode) => SEALS[mode].caller).forEach((mode, i) => {
  const hidesCallee = SEALS[mode].callee !== undefined;
  const byeFrom = i % 2 === 0 ? 'caller' : 'callee';
  const tag = mode === DEFAULT_MODE ? [] : '@long';

  test(`${mode} shows no protected ID, and nothing that links a user's calls`, { tag }, async () => {
    await setMode(mode);
    const taps = [stage.proxy, ...everyone()].map(fromNow);
    // A callee in the clear would tell the pairs apart, so then both callers call the same one.
    const seen = await callInTurns(
      hidesCallee ? stage.callees : [stage.callees[0], stage.callees[0]],
      byeFrom,
    );

    const traffic = taps.flatMap((tap) => tap.messages());
    expect(idsIn(traffic, hidesCallee ? everyone() : stage.callers)).toEqual([]);
    if (!hidesCallee) expect(idsIn(seen.proxy.flat(), stage.callees)).toContain('parsons in text');
    for (const [place, traces] of Object.entries(seen)) expect.soft(linksInTurns(traces), place).toEqual([]);

    const largest = Math.max(
      ...[...seen.proxy, ...seen.callees].flat().map((text) => Buffer.byteLength(text)),
    );
    console.log(`${mode}: the largest message beyond the caller's home has ${largest} bytes`);
    expect(largest + RELAY_CANDIDATES).toBeLessThan(SIZE_LIMIT);
  });
});

for (const mode of ['privasip2-ecies', 'privasip2-rsa', 'privasip1-aes'] as const) {
  test(`registering with ${SEALS[mode].caller} shows no ID, and nothing that links a user's visits`, async () => {
    await setMode(mode);
    const taps = stage.callers.map(fromNow);
    const visits: Trace[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      for (const subject of stage.callers) {
        const tap = fromNow(subject);
        await subject.person.page.reload();
        await subject.person.expectStatus('Ready');
        visits.push(await lastTrace(tap, 'REGISTER', '200 REGISTER'));
      }
    }
    const traffic = taps.flatMap((tap) => tap.messages());
    expect(idsIn(traffic, stage.callers)).toEqual([]);
    expect(linksInTurns(visits)).toEqual([]);
  });
}

test("a lookup shows no ID and nothing that links a user's lookups, even before a plain call", async () => {
  await setMode('plain');
  const absent = ['goldstein', 'aaronson'.padEnd(ACCOUNT_LIMITS.userLength, '.rutherford')].map(
    (user) => `${user}@miniluv.test`,
  );
  const seen = { proxy: [] as Trace[], callers: [] as Trace[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [turn, caller] of stage.callers.entries()) {
      const taps = { proxy: fromNow(stage.proxy), callers: fromNow(caller) };
      await caller.person.dial(absent[turn] ?? '');
      for (const place of ['proxy', 'callers'] as const)
        seen[place].push(await lastTrace(taps[place], 'MESSAGE', '200 MESSAGE'));
      await caller.person.expectStatus('Ringing');
      await caller.person.hangUp();
    }
  }
  for (const [place, traces] of Object.entries(seen)) {
    expect([
      ...idsIn(traces.flat(), stage.callers),
      ...absent.flatMap((address) => findId(address, traces.flat())),
    ]).toEqual([]);
    expect(linksInTurns(traces), place).toEqual([]);
  }
});

test('an INVITE captured at the proxy and sent again rings nobody', async () => {
  await setMode(DEFAULT_MODE);
  const [{ person: caller }, { person: callee }] = [stage.callers[0], stage.callees[0]];
  const proxy = fromNow(stage.proxy);
  await caller.call(callee);
  await caller.hangUp(callee);
  const [invite = ''] = await lastCall(proxy);

  const home = stage.domains[1];
  const socket = await connectTls(home.ports.sips, await readFile(home.caFile, 'utf8'));
  workspace.defer(() => socket.destroy());
  let answers = '';
  socket.on('data', (text) => (answers += text));
  async function expectAnswer(request: string, status: number) {
    const id = crypto.randomUUID();
    answers = '';
    socket.write(request.replace(/(?<=^Call-ID: ).*/m, id).replace(/(?<=;branch=z9hG4bK)[^;\r]*/, id));
    await expect.poll(() => /^SIP\/2\.0 (?!100)(\d+)/m.exec(answers)?.[1]).toBe(String(status));
  }

  const leg = fromNow(stage.callees[0]);
  await expectAnswer(invite, 480);
  // As from a domain that does not sign, it gets past the check of the signature, to that of the target.
  const unsigned = invite.replace(/^Sotto-Origin:.*\r\n/im, '').replace('@minitrue.test', '@minipax.test');
  await expectAnswer(unsigned, 480);
  expect(leg.messages().map(kindOf)).not.toContain('INVITE');

  // Only the spent target was wrong with it: with the callee's clear ID in its place, it reaches them.
  // Its hello does not open there, and the proxy hears just what a wrong guess would get.
  const guess = unsigned.replace(/~[\w-]+@miniluv\.test/g, callee.address);
  await expectAnswer(guess, 180);
  await expect.poll(() => leg.messages().map(kindOf)).toContain('180 INVITE');
  await expectAnswer(guess.replaceAll(callee.address, 'goldstein@miniluv.test'), 180);
  await callee.expectStatus('Ready');
  await expectAnswer(guess.replace('a=sotto-hello', 'a=other-hello'), 180);
  await callee.press('Decline');
  await callee.expectStatus('Ready');
});

test('in plain mode the same search finds every ID, and links the calls by value and by length', {
  tag: '@long',
}, async () => {
  await setMode('plain');
  const seen = await callInTurns(stage.callees, 'caller');
  for (const subject of everyone()) expect(idsIn(seen.proxy.flat(), [subject])).not.toEqual([]);
  for (const [place, traces] of Object.entries(seen)) {
    const links = linksInTurns(traces).join('\n');
    expect(links, place).toMatch(/from #1, .*winston/);
    expect(links, place).toMatch(/to #1, .*parsons/);
    expect(links, place).toMatch(/INVITE #1, length/);
  }
});
