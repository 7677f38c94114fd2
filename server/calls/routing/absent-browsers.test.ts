/** Calls to a browser that is away, with a push service on loopback. */
import { createECDH, createPublicKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import { jwtVerify } from 'jose';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { PUSH_ROUTE } from '../../../shared/api/push.ts';
import { enrol } from '../../home/accounts/devices.ts';
import { startHome } from '../../testing/home.ts';
import { connectPhone, decline, sdp } from '../../testing/phone.ts';
import { startPushService } from '../../testing/push-service.ts';

let service: Awaited<ReturnType<typeof startPushService>>;
let home: Awaited<ReturnType<typeof startHome>>;
let caller;

beforeAll(async () => {
  service = await startPushService();
  home = await startHome('minitrue.org', `[push]\npermitted_origins = ["${service.origin}"]\n`);
  caller = await home.phone({ mode: 'privasip2-ecies' });
});
beforeEach(() => void service.pushes.splice(0));
afterAll(() => Promise.all([home.close(), service.close()]));

const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const forContent = {
  p256dh: createECDH('prime256v1').generateKeys('base64url'),
  auth: randomBytes(16).toString('base64url'),
};
const keys = {
  keys: forContent,
  publicKey: pair.publicKey.export({ format: 'der', type: 'spki' }).subarray(-65).toString('base64url'),
  privateKey: pair.privateKey.export({ format: 'jwk' }).d,
};
const subscribe = (as, endpoint) => home.api(PUSH_ROUTE, { method: 'PUT', as, body: { endpoint, ...keys } });
const endpointOf = async (as) => (await (await home.api(PUSH_ROUTE, { method: 'GET', as })).json()).endpoint;

async function sleeper(path = '/subscription') {
  const { user } = await home.addUser();
  const credentials = await enrol(home.domain.db, user, home.name, 'browser');
  expect((await subscribe(credentials, service.origin + path)).status).toBe(204);
  async function open() {
    const tab = await connectPhone(home, credentials, { transport: 'ws' });
    await tab.register();
    return tab;
  }
  return { home, user, credentials, open };
}

const pushed = () => vi.waitFor(() => expect(service.pushes).toHaveLength(1), 10_000);

test('a call waits for the woken device, and its push names nobody', async () => {
  const callee = await sleeper();
  (await callee.open()).close();
  const call = await caller.call(callee);
  await Promise.all([call.ringing(), pushed()]);

  const [{ headers, body }] = service.pushes;
  // The header of RFC 8188, the word "ring", its delimiter and the tag.
  expect(body).toHaveLength(86 + 4 + 1 + 16);
  expect(headers).toMatchObject({
    'content-encoding': 'aes128gcm',
    ttl: '60',
    urgency: 'high',
    topic: 'ring',
  });
  const [, token] = /^vapid t=(\S+), k=/.exec(headers.authorization);
  const { payload } = await jwtVerify(token, createPublicKey(pair.privateKey));
  expect(payload).toEqual({ aud: service.origin, sub: 'https://minitrue.org', exp: expect.any(Number) });
  expect(JSON.stringify(headers)).not.toContain('someone');

  const tab = await callee.open();
  tab.respond(await tab.receive('INVITE'), 200, sdp());
  const answer = await call.final();
  expect(answer.status).toBe(200);
  await caller.inDialog(answer, 'BYE').final();
  tab.close();
});

test('a subscription that the release stored is still pushed, and its browser is asked to renew it', async () => {
  const callee = await sleeper();
  const [stored] = await home.domain.push.of(callee.user);
  await home.domain.push.put({ ...stored, keys: undefined });
  expect(await endpointOf(callee.credentials)).toBeUndefined();
  const call = await caller.call(callee);
  await pushed();
  expect(service.pushes[0].body).toHaveLength(0);
  call.cancel();
  await call.final();
});

test.each(['closed', 'silent'])(
  'a browser without push, whose socket is %s, rings once it is back',
  async (state) => {
    const callee = await sleeper();
    await home.api(PUSH_ROUTE, { method: 'DELETE', as: callee.credentials });
    const before = await callee.open();
    if (state === 'closed') before.close();
    const call = await caller.call(callee);
    await call.ringing();
    if (state === 'silent') await before.receive('INVITE');
    const back = await callee.open();
    await decline(back);
    expect((await call.final()).status).toBe(603);
    expect(service.pushes).toEqual([]);
    for (const tab of [before, back]) tab.close();
  },
);

test('a tab that responds is not pushed, and its refusal stands', async () => {
  const callee = await sleeper();
  const tab = await callee.open();
  const call = await caller.call(callee);
  await decline(tab);
  expect((await call.final()).status).toBe(603);
  expect(service.pushes).toEqual([]);
  tab.close();
});

test('a tab that is registered but says nothing is pushed', async () => {
  const callee = await sleeper();
  const frozen = await callee.open();
  const call = await caller.call(callee);
  await pushed();
  const tab = await callee.open();
  await decline(tab);
  expect((await call.final()).status).toBe(603);
  for (const one of [frozen, tab]) one.close();
});

test('an expired subscription is dropped', async () => {
  const callee = await sleeper('/gone');
  const call = await caller.call(callee);
  await vi.waitFor(async () => expect(await endpointOf(callee.credentials)).toBeUndefined(), 10_000);
  call.cancel();
  expect((await call.final()).status).toBe(487);
  await home.idle();
});

test('only a browser subscribes, a bad endpoint changes nothing, and it all goes with the device', async () => {
  const { user, credentials } = await sleeper();
  expect((await subscribe(caller.credentials, `${service.origin}/a`)).status).toBe(401);
  expect((await subscribe(credentials, 'not a URL')).status).toBe(400);
  expect(await endpointOf(credentials)).toBe(`${service.origin}/subscription`);
  await home.api('/api/v1/sign-out', { as: credentials });
  expect(await home.domain.push.of(user)).toEqual([]);
  expect(home.logs.join()).not.toContain(service.origin);
});
