import { afterEach, expect, test, vi } from 'vitest';
import { signOrigin, verifyOrigin } from './origin.ts';

const newKeys = () => crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
const { privateKey, publicKey } = await newKeys();
const parts = { method: 'INVITE', from: 'sip:a@minitrue.test', uri: 'sip:b@miniluv.test', body: 'v=0' };
afterEach(() => vi.useRealTimers());

test('a signature holds for its own request and key only', async () => {
  const signature = await signOrigin(parts, privateKey);
  expect(await verifyOrigin(signature, parts, publicKey)).toBeDefined();
  for (const part of Object.keys(parts)) {
    expect(await verifyOrigin(signature, { ...parts, [part]: `${parts[part]}x` }, publicKey)).toBeUndefined();
  }
  expect(await verifyOrigin(signature, parts, (await newKeys()).publicKey)).toBeUndefined();
  expect(await signOrigin(parts, privateKey)).not.toBe(signature);
});

test.each([-301, 301])('a signature %i seconds from now is refused', async (seconds) => {
  const signature = await signOrigin(parts, privateKey);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 });
  expect(await verifyOrigin(signature, parts, publicKey)).toBeUndefined();
});
