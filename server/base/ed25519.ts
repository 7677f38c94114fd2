/** Ed25519 in the addon, if that is built. `native/src/bindings/ed25519.rs` is the other side of it. */
import { KeyObject, sign, verify } from 'node:crypto';
import { loadAddon } from './addon.ts';

interface SigningKey {
  sign(message: Buffer): Buffer;
}

interface VerifyingKey {
  verify(message: Buffer, signature: Buffer): boolean;
}

interface Addon {
  SigningKey: new (seed: Buffer, publicKey: Buffer) => SigningKey;
  VerifyingKey: new (publicKey: Buffer) => VerifyingKey;
}

/** Each key is loaded once. */
function loading<Key>(load: (key: KeyObject, addon: Addon | undefined) => Key): (key: CryptoKey) => Key {
  const loaded = new WeakMap<CryptoKey, Key>();
  return (key) => {
    if (!loaded.has(key)) loaded.set(key, load(KeyObject.from(key), loadAddon<Addon>()));
    return loaded.get(key) as Key;
  };
}

/** RFC 8037 section 2. */
const partOf = (key: KeyObject, name: 'd' | 'x') =>
  Buffer.from(key.export({ format: 'jwk' })[name] ?? '', 'base64url');

export const signerOf = loading<SigningKey>((key, addon) =>
  addon
    ? new addon.SigningKey(partOf(key, 'd'), partOf(key, 'x'))
    : { sign: (message) => sign(null, message, key) },
);

export const verifierOf = loading<VerifyingKey>((key, addon) =>
  addon
    ? new addon.VerifyingKey(partOf(key, 'x'))
    : { verify: (message, signature) => verify(null, message, key, signature) },
);
