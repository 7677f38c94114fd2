import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { LIFETIME } from '../../../shared/sealed-id/format.ts';
import { MODES, SEALS } from '../../../shared/sealed-id/modes.ts';
import { seal } from '../../../shared/sealed-id/seal.ts';
import { now } from '../../base/clock.ts';
import { federate, startHome } from '../../testing/home.ts';
import { decline, sdp, sealFor, talk, targetFor } from '../../testing/phone.ts';

const homes = {};
beforeAll(async () => {
  homes.own = await startHome('minitrue.test');
  homes.other = await startHome('miniluv.test');
  await federate(homes.own, homes.other);
});
afterAll(async () => {
  for (const home of Object.values(homes)) {
    await home.idle();
    expect(home.logs.join()).not.toMatch(/someone|127\.0\.0\.1|"level":50/);
    await home.close();
  }
});

const outcome = async (call) => (await (await call).final()).status;

describe.each([
  ['within a domain', 'own', 'local'],
  ['between domains', 'other', 'signed'],
])('%s', (_, where, provenance) => {
  const pair = async (mode = 'privasip2-ecies') => [
    await homes.own.phone({ mode }),
    await homes[where].registered({ mode: 'privasip2-ecies' }),
  ];

  test.each(MODES)('%s connects, and shows only the IDs that it does not seal', async (mode) => {
    const [caller, callee] = await pair(mode);
    const { invite } = await talk(caller, callee);
    expect([invite.get('Sotto-Mode'), invite.get('Sotto-Provenance')]).toEqual([mode, provenance]);
    const shows = (phone, { user }) => phone.seen.some(({ text }) => text.includes(`${user}@`));
    expect(invite.get('From').includes(caller.user)).toBe(!SEALS[mode].caller);
    expect(shows(caller, callee) && caller.seen.at(-1).get('To').includes(callee.user)).toBe(
      !SEALS[mode].callee,
    );
    expect(invite.get('To') + invite.uri).not.toContain(callee.user);
  });

  test.each(['ecies', 'rsa'])(
    'a replayed, expired, rebound or misplaced %s target rings nobody',
    async (suite) => {
      const [caller, callee] = await pair(`privasip2-${suite}`);
      const body = sdp();
      const used = await targetFor(callee, body, { suite });
      await talk(caller, callee, { body, target: used });

      const spare = await targetFor(callee, body, { suite });
      for (const attempt of [
        { body, target: used },
        { body, target: used.replace('~', '%7E') },
        { body, target: await targetFor(callee, body, { suite, expires: now() - 1 }) },
        { body, target: await targetFor(callee, body, { suite, expires: now() + 700 }) },
        { body: sdp(), target: spare },
        { body: '', target: spare },
        { body, target: await sealFor(callee.home, suite, { user: callee.user }) },
        {
          body,
          target: await targetFor({ ...callee, home: { ...callee.home, name: 'x.test' } }, body, { suite }),
        },
      ]) {
        expect(await outcome(caller.call(callee, attempt))).toBe(480);
      }
      expect(await outcome(caller.call(callee, { body, target: spare, password: 'wrong' }))).toBe(403);
      expect(callee.rings()).toBe(1);

      // None of the attempts with it has spent it.
      await talk(caller, callee, { body, target: spare });
    },
  );

  test('a target sent twice at once rings once', async () => {
    const [caller, callee] = await pair('privasip2-rsa');
    const body = sdp();
    const options = { body, target: await targetFor(callee, body, { suite: 'rsa' }) };
    const requests = [await caller.prepareCall(callee, options), await caller.prepareCall(callee, options)];
    const calls = requests.map(caller.send);
    await decline(callee);
    expect((await Promise.all(calls.map(outcome))).sort()).toEqual([480, 603]);
  });
});

test('a ticket works once, for its own device, and a failed request does not spend it', async () => {
  const phone = await homes.own.phone();
  const sibling = await homes.own.phone({ user: phone.user });
  const key = await phone.ticket();
  const sealed = async () => ({
    from: await seal({ user: phone.user, expires: now() + 300 }, homes.own.name, key),
  });
  expect((await phone.register({ ...(await sealed()), password: 'wrong' })).status).toBe(403);
  expect((await sibling.register(await sealed())).status).toBe(403);
  expect((await phone.register(await sealed())).status).toBe(200);
  expect((await phone.register(await sealed())).status).toBe(403);
});

describe('a request that is not from a device', () => {
  async function inject(from, uri, body, headers = {}) {
    const stranger = await homes.other.phone();
    const dialog = { From: `<sip:${from}>;tag=1`, To: `<${uri}>`, 'Call-ID': randomUUID(), ...headers };
    return stranger.send({ method: 'INVITE', uri, body, headers: dialog });
  }

  test('rings as unverified from an ordinary SIP domain', async () => {
    const callee = await homes.other.registered();
    const call = await inject('Desk@pbx.test', `sip:${callee.user}@miniluv.test`, sdp());
    expect((await decline(callee)).get('Sotto-Provenance')).toBe('unverified');
    expect(await outcome(call)).toBe(603);
  });

  test("is refused in a peer's name without its signature, and is never relayed", async () => {
    const callee = await homes.other.registered();
    const uri = `sip:${callee.user}@miniluv.test`;
    expect(await outcome(inject('x@minitrue.test', uri, sdp()))).toBe(403);
    for (const dotted of ['x@minitrue.test.', 'x@minitrue.test..']) {
      expect(await outcome(inject(dotted, uri, sdp()))).toBe(403);
    }
    expect(await outcome(inject('x@miniluv.test.', uri, sdp()))).toBe(407);
    expect(await outcome(inject('x@minitrue.test', uri, sdp(), { 'Sotto-Origin': 'e30..AAAA' }))).toBe(403);
    expect(await outcome(inject('x@pbx.test', 'sip:y@minitrue.test', sdp()))).toBe(403);
    expect(callee.rings()).toBe(0);
  });
});

test.each([
  ['just now', 0],
  ['by a clock that is fast', 200],
])('a used target that was sealed %s does not work after a restart', async (_, ahead) => {
  const home = homes.other;
  const [body, sealed] = [sdp(), now()];
  const { user } = await home.addUser();
  const options = {
    body,
    target: await targetFor({ home, user }, body, { expires: sealed + LIFETIME + ahead }),
  };
  const pair = async () => [await home.phone({ mode: 'privasip2-ecies' }), await home.registered({ user })];
  await talk(...(await pair()), options);
  await vi.waitUntil(() => now() > sealed, 2000);
  await home.restart();

  const [caller, callee] = await pair();
  expect(await outcome(caller.call(callee, options))).toBe(480);
  expect(callee.rings()).toBe(0);
  await talk(caller, callee);
});
