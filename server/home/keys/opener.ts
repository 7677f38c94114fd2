/** Opens sealed IDs in the Rust addon. `native/src/bindings/sealed_id.rs` is the other side of it. */
import { fromBase64url } from '../../../shared/base/bytes.ts';
import { contextOf } from '../../../shared/sealed-id/format.ts';
import { createWebCryptoOpener, type KeyPair, type Opener } from '../../../shared/sealed-id/open.ts';
import { loadAddon } from '../../base/addon.ts';

interface Keyring {
  openRsa(header: Uint8Array, body: Uint8Array): Promise<Uint8Array | null>;
  openEcies(header: Uint8Array, body: Uint8Array): Uint8Array | null;
  openAes(header: Uint8Array, body: Uint8Array, secret: Uint8Array): Uint8Array | null;
}

interface Addon {
  Keyring: new (
    context: Uint8Array,
    keys: { suite: KeyPair['suite']; id: number; privateKey: Uint8Array }[],
  ) => Keyring;
}

/** Loads a domain's private keys once, to open many IDs. Rejects if one of them is malformed. */
export async function createOpener(
  domain: string,
  keys: KeyPair[],
): Promise<Opener & { kind: 'native' | 'webcrypto' }> {
  const addon = loadAddon<Addon>();
  if (!addon) return { ...(await createWebCryptoOpener(domain, keys)), kind: 'webcrypto' };

  const keyring = new addon.Keyring(
    contextOf(domain),
    keys.map(({ suite, id, privateKey }) => ({ suite, id, privateKey: fromBase64url(privateKey) })),
  );
  return {
    kind: 'native',
    async open({ suite, header, body }, secret) {
      switch (suite) {
        case 'rsa':
          return (await keyring.openRsa(header, body)) ?? undefined;
        case 'ecies':
          return keyring.openEcies(header, body) ?? undefined;
        case 'aes':
          return (secret && keyring.openAes(header, body, secret)) ?? undefined;
      }
    },
  };
}
