import { expect, test, vi } from 'vitest';
import { randomBytes, utf8 } from '../../../shared/base/bytes.ts';
import { hpke } from '../../../shared/base/hpke.ts';
import { importVerifyingKey, signJson, verifyJson } from '../../../shared/base/signatures.ts';
import { createAccountKeys, openingKeyOf, signingKeyOf } from '../../../shared/call-keys/account-keys.ts';
import { addCurves } from './noble-curves.ts';

const { subtle } = crypto;

/** Runs as in a browser whose WebCrypto has neither curve. */
async function withNoble(work) {
  const refusing =
    (method) =>
    (...args) => {
      if (args.some((arg) => /25519/.test(arg?.name ?? arg?.algorithm?.name ?? arg)))
        throw new Error('No such curve');
      return subtle[method](...args);
    };
  const methods = [
    'generateKey',
    'importKey',
    'exportKey',
    'deriveBits',
    'sign',
    'verify',
    'encrypt',
    'decrypt',
    'digest',
  ];
  const old = Object.fromEntries(methods.map((method) => [method, refusing(method)]));
  addCurves(old);
  const replaced = vi.spyOn(crypto, 'subtle', 'get').mockReturnValue(old);
  return work().finally(() => replaced.mockRestore());
}
const natively = (work) => work();

test.each([
  [withNoble, natively],
  [natively, withNoble],
])('keys, signatures and HPKE pass between WebCrypto and the library (%#)', async (one, other) => {
  const keys = await one(createAccountKeys);
  const signed = await other(async () => signJson('test', { a: 1 }, await signingKeyOf(keys)));
  const verify = (jws) =>
    one(async () => verifyJson('test', jws, await importVerifyingKey(keys.public.signing)));
  expect(await verify(signed)).toEqual({ a: 1 });
  await expect(verify(signed.replace(/\.\w/, '.X'))).rejects.toThrow();

  const sealed = await other(async () => hpke.Seal((await openingKeyOf(keys)).publicKey, utf8('hello')));
  const opened = await one(async () =>
    hpke.Open(await openingKeyOf(keys), sealed.encapsulatedSecret, sealed.ciphertext),
  );
  expect(opened).toEqual(utf8('hello'));
});

test('a recovery code gives the same pair either way', async () => {
  const seed = randomBytes(32);
  const derive = async () => hpke.SerializePublicKey((await hpke.DeriveKeyPair(seed)).publicKey);
  expect(await withNoble(derive)).toEqual(await derive());
});

test('a share of small order is refused, and a private key stays in', () =>
  withNoble(async () => {
    const { privateKey } = await crypto.subtle.generateKey('X25519', false, ['deriveBits']);
    const zero = await crypto.subtle.importKey('raw', new Uint8Array(32), 'X25519', false, []);
    await expect(
      crypto.subtle.deriveBits({ name: 'X25519', public: zero }, privateKey, 256),
    ).rejects.toThrow();
    await expect(crypto.subtle.exportKey('jwk', privateKey)).rejects.toThrow('not extractable');
  }));
