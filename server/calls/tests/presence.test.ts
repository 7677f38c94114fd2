/** Whatever the callee's state, a caller sees a phone that nobody answers. */
import { generateKeyPairSync } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PUSH_ROUTE } from '../../../shared/api/push.ts';
import { enrol } from '../../home/accounts/devices.ts';
import { federate, startHome } from '../../testing/home.ts';
import { startPushService } from '../../testing/push-service.ts';

const RING_MS = 2000;

let push;
const homes = {};
beforeAll(async () => {
  push = await startPushService();
  homes.own = await startHome(
    'minitrue.test',
    `ring_seconds = 2\n[push]\npermitted_origins = ["${push.origin}"]\n`,
  );
  homes.other = await startHome('miniluv.test');
  await federate(homes.own, homes.other);
});
afterAll(() => Promise.all([push, homes.own, homes.other].map((one) => one.close())));

/** A phone that gives these responses to its first INVITE. */
const responding =
  (...statuses) =>
  async (home) => {
    const phone = await home.registered();
    void phone.receive('INVITE').then((invite) => {
      for (const status of statuses) phone.respond(invite, status);
    });
    return phone.user;
  };

const CALLEES = {
  unanswered: responding(180),
  unknown: async () => 'nobody',
  offline: async (home) => (await home.addUser()).user,
  async disabled(home) {
    const { user } = await home.registered();
    await home.domain.accounts.disable(user);
    return user;
  },
  async 'cut off'(home) {
    const phone = await home.registered({ transport: 'ws' });
    phone.close();
    return phone.user;
  },
  async 'asleep behind push'(home) {
    const { user } = await home.addUser();
    const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const body = {
      endpoint: `${push.origin}/subscription`,
      publicKey: publicKey.export({ format: 'der', type: 'spki' }).subarray(-65).toString('base64url'),
      privateKey: privateKey.export({ format: 'jwk' }).d,
    };
    const as = await enrol(home.domain.db, user, home.name, 'browser');
    expect((await home.api(PUSH_ROUTE, { method: 'PUT', as, body })).status).toBe(204);
    return user;
  },
  async 'disabled while it rings'(home) {
    const phone = await home.registered();
    void phone.receive('INVITE').then((invite) => {
      phone.respond(invite, 180);
      return home.domain.accounts.disable(phone.user);
    });
    return phone.user;
  },
  frozen: responding(),
  busy: responding(486),
  'busy everywhere': responding(180, 600),
  'declining by itself': responding(100, 603),
  'unable to open the hello': responding(493),
  'unable to use the offer': responding(488),
  'closed while it rings': responding(180, 480),
};

describe.each([
  ['its own domain', 'own'],
  ['another domain', 'other'],
])('to a caller of %s', (_, where) => {
  test('every callee gives the same responses, of the same sizes, and none ends early', async () => {
    const seen = await Promise.all(
      Object.entries(CALLEES).map(async ([state, prepare]) => {
        const user = await prepare(homes.own);
        const caller = await homes[where].phone({ mode: 'privasip2-ecies' });
        const request = await caller.prepareCall({ home: homes.own, user });
        caller.seen.length = 0;
        const start = performance.now();
        await caller.send(request).final();
        const early = performance.now() - start < RING_MS - 20;
        // A 100 says only that the 180 is slow, which the last test below keeps from depending on the callee.
        const responses = caller.seen.filter(({ status }) => status > 100);
        return [state, { early, responses: responses.map(({ status, text }) => [status, text.length]) }];
      }),
    );
    const [[, unanswered]] = seen;
    expect(unanswered.responses.map(([status]) => status).slice(-2)).toEqual([180, 408]);
    expect(Object.fromEntries(seen)).toEqual(
      Object.fromEntries(seen.map(([state]) => [state, { ...unanswered, early: false }])),
    );
  });

  test("a person's decline is passed on", async () => {
    const user = await responding(180, 603)(homes.own);
    const call = await (await homes[where].phone()).call({ home: homes.own, user });
    expect((await call.final()).status).toBe(603);
  });
});

test("the 180 does not wait for anything that depends on the callee's name", async () => {
  const { devices } = homes.own.domain;
  const [caller, callee] = [await homes.own.phone(), await homes.own.registered()];
  const original = devices.of;
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  devices.of = async (user) => {
    if (user === callee.user) await released;
    return original.call(devices, user);
  };
  const call = await caller.call(callee);
  await call.ringing();
  expect((await call.final()).status).toBe(408);
  devices.of = original;
  release();
  await homes.own.idle();
  expect(callee.rings()).toBe(0);
});
