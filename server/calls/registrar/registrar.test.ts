import { afterAll, beforeAll, expect, test } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { passTime } from '../../testing/clocks.ts';
import { startHome } from '../../testing/home.ts';
import { sealFor, talk } from '../../testing/phone.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const statusOfCall = (callee) => home.ringBriefly(async () => (await home.phone()).call(callee));

test.each(MODES.flatMap((mode) => ['SHA-256', 'MD5'].map((algorithm) => [mode, algorithm])))(
  'a device registers in %s with %s',
  async (mode, algorithm) => {
    const phone = await home.phone({ mode, algorithm });
    const response = await phone.register({ headers: { Expires: '99999' } });
    expect([response.status, response.get('Expires')]).toEqual([200, '3600']);
    expect(phone.seen.some(({ text }) => text.includes(phone.user))).toBe(mode === 'plain');
  },
);

test('a wrong password, an unknown user and a bad pseudonym get the same answer', async () => {
  const phone = await home.phone({ mode: 'privasip2-ecies' });
  const other = await home.phone();
  const own = await sealFor(home, 'ecies', { user: phone.user });
  for (const change of [
    { password: other.credentials.password },
    { from: 'nobody' },
    { from: other.user },
    { from: await sealFor(home, 'ecies', { user: 'nobody' }) },
    { from: await sealFor(home, 'ecies', { user: other.user }) },
    { from: await sealFor(home, 'rsa', { user: phone.user, expires: 1 }) },
    { from: await sealFor(home, 'ecies', { user: phone.user, binding: new Uint8Array(16) }) },
    { from: '~AAAA' },
    { digest: { username: own } },
    { digest: { uri: 'sip:elsewhere.test' } },
    { to: `<sip:${own}@minitrue.test>` },
  ]) {
    const response = await phone.register(change);
    expect(response.headers.map(([name]) => name).sort()).toEqual(['CSeq', 'Call-ID', 'From', 'To', 'Via']);
    expect(response.status).toBe(403);
  }
});

test('a Digest response works once, and a nonce for a while', async () => {
  const phone = await home.phone();
  const [used, slow] = [await phone.prepareRegister(), await phone.prepareRegister()];
  expect((await phone.send(used).final()).status).toBe(200);
  const thief = await home.phone();
  expect((await thief.send(used).final()).status).toBe(401);
  passTime(CALL_LIMITS.nonceSeconds);
  expect((await phone.send(slow).final()).get('WWW-Authenticate')).toContain('stale=true');
  expect((await phone.register({ digest: { nonce: '9999999999.a.b' } })).status).toBe(401);
});

test('a captured response cannot be tried under other names to find whose it is', async () => {
  const [phone, other] = [await home.phone({ mode: 'privasip2-ecies' }), await home.phone()];
  const from = await sealFor(home, 'ecies', { user: phone.user });
  const captured = await phone.prepareRegister({ from });
  expect((await phone.send(captured).final()).status).toBe(200);
  for (const guess of [other.user, phone.user]) {
    const renamed = JSON.parse(JSON.stringify(captured).replaceAll(from, guess));
    expect((await other.send(renamed).final()).status).toBe(401);
  }
});

test('a response whose client nonce covers the pseudonym holds under no other name, even the right one', async () => {
  const phone = await home.phone({ mode: 'privasip2-ecies' });
  const from = await sealFor(home, 'ecies', { user: phone.user });
  const held = await phone.prepareRegister({ from, tied: true });
  const renamed = JSON.parse(JSON.stringify(held).replaceAll(from, phone.user));
  expect((await phone.send(renamed).final()).status).toBe(403);
  expect((await phone.send(held).final()).status).toBe(200);
});

test('a registration ends when it expires or is withdrawn', async () => {
  const phone = await home.phone();
  for (const headers of [{ Expires: '0' }, { Expires: '0', Contact: '*' }]) {
    await phone.register();
    expect((await phone.register({ headers })).status).toBe(200);
    expect(await statusOfCall(phone)).toBe(408);
  }
  await phone.register({ headers: { Expires: '60' } });
  passTime(60);
  expect(await statusOfCall(phone)).toBe(408);
  expect(phone.rings()).toBe(0);
});

test("one Contact under two accounts takes nobody's calls", async () => {
  const [callee, copycat] = [await home.registered(), await home.registered()];
  await talk(await home.phone(), callee);
  expect(copycat.rings()).toBe(0);
});

test('an operator can narrow the modes', async () => {
  const strict = await startHome('strict.test', 'modes = ["privasip2-ecies"]\n');
  try {
    const callee = await strict.registered({ mode: 'privasip2-ecies' });
    expect((await (await strict.phone()).register()).status).toBe(403);
    const weaker = await strict.phone({ mode: 'privasip1-ecies' });
    expect((await (await weaker.call(callee)).final()).status).toBe(403);
  } finally {
    await strict.close();
  }
});

test('with a public address, failures are throttled by connection and lock no account', async () => {
  const open = await startHome('open.test', '[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n');
  try {
    const phone = await open.phone();
    for (let i = 0; i < 40; i++) expect((await phone.register()).status).toBe(200);
    const guesses = await Promise.all(
      Array.from({ length: 35 }, () => phone.register({ password: 'guess' })),
    );
    expect(guesses.filter(({ status }) => status === 403)).toHaveLength(33);
    expect(guesses.find(({ status }) => status === 503).get('Retry-After')).toBe('60');
    expect((await (await open.phone({ user: phone.user })).register()).status).toBe(200);
  } finally {
    await open.close();
  }
});
