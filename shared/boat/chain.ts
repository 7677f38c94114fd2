import { type Bytes, concat, utf8 } from '../base/bytes.ts';
import { derive, Epoch } from './epoch.ts';
import { hkdf } from './kdf.ts';

export type Role = 'caller' | 'callee';

/** One side's X25519 key (RFC 7748) for one handshake. */
export interface Share {
  privateKey: CryptoKey;
  publicKey: Bytes;
}

export async function newShare(): Promise<Share> {
  const pair = (await crypto.subtle.generateKey('X25519', false, ['deriveBits'])) as CryptoKeyPair;
  const publicKey = new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey));
  return { privateKey: pair.privateKey, publicKey };
}

/** The secret from which one direction's epochs come. A link opens no epoch up to its own. */
export class Chain {
  private link: Bytes;
  private length = 0;

  /** The chain of what `speaker` sends, and its epoch 0. */
  static from(k0: Bytes, speaker: Role): [Chain, Epoch] {
    return [new Chain(derive(k0, `${speaker} chain`)), new Epoch(0, 0, derive(k0, `${speaker} epoch`))];
  }

  private constructor(link: Bytes) {
    this.link = link;
  }

  /** Mixes a handshake in. Rejects if the other's share has a small order. */
  async advance(own: Share, other: Bytes, [install, ack]: [Bytes, Bytes], origin: number): Promise<Epoch> {
    const peer = await crypto.subtle.importKey('raw', other, 'X25519', false, []);
    const shared = new Uint8Array(
      await crypto.subtle.deriveBits({ name: 'X25519', public: peer }, own.privateKey, 256),
    );
    const both = hkdf(shared, this.link, concat(utf8('handshake'), install, ack), 64);
    this.erase();
    this.link = both.slice(0, 32);
    const epoch = new Epoch(++this.length, origin, both.slice(32));
    for (const secret of [shared, both]) secret.fill(0);
    return epoch;
  }

  erase(): void {
    this.link.fill(0);
  }
}
