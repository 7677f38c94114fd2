import { FlattenedSign, flattenedVerify } from 'jose';
import { afterEach, expect, test, vi } from 'vitest';
import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/hashes.ts';
import { signOrigin, verifyOrigin } from './origin.ts';

const newKeys = () => crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
const { privateKey, publicKey } = await newKeys();
const parts = { method: 'INVITE', from: 'sip:a@minitrue.test', uri: 'sip:b@miniluv.test', body: 'v=0' };
afterEach(() => vi.useRealTimers());

test('a signature holds for its own request and key only', async () => {
  const signature = signOrigin(parts, privateKey);
  expect(verifyOrigin(signature, parts, publicKey)).toBeDefined();
  for (const part of Object.keys(parts)) {
    expect(verifyOrigin(signature, { ...parts, [part]: `${parts[part]}x` }, publicKey)).toBeUndefined();
  }
  expect(verifyOrigin(signature, parts, (await newKeys()).publicKey)).toBeUndefined();
  expect(signOrigin(parts, privateKey)).not.toBe(signature);
});

test.each([-301, 301])('a signature %i seconds from now is refused', (seconds) => {
  const signature = signOrigin(parts, privateKey);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 });
  expect(verifyOrigin(signature, parts, publicKey)).toBeUndefined();
});

const payload = Buffer.from([parts.method, parts.from, parts.uri, sha256(parts.body)].join('\n'));

test('jose accepts a signature as a JWS', async () => {
  const [header, signature] = signOrigin(parts, privateKey).split('..');
  const jws = { protected: header, payload: payload.toString('base64url'), signature };
  expect((await flattenedVerify(jws, publicKey)).protectedHeader.typ).toBe('sotto-origin');
});

test.each([
  [{}, true],
  [{ typ: 'sotto-domain+json' }, false],
  [{ jti: 7 }, false],
  [{ crit: ['b64'], b64: true }, false],
])("jose's signature with %j in its header is accepted: %s", async (fields, accepted) => {
  const header = { alg: 'EdDSA', typ: 'sotto-origin', iat: now(), jti: 'once', ...fields };
  const jws = await new FlattenedSign(payload).setProtectedHeader(header).sign(privateKey);
  expect(verifyOrigin(`${jws.protected}..${jws.signature}`, parts, publicKey) !== undefined).toBe(accepted);
});
