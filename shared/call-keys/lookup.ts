/**
 * Asking a home for a user's certificate. The reply is encrypted under a secret exported from the question,
 * so a proxy can neither read it nor test a guess of the callee by putting another certificate in its place.
 */
import { type Bytes, fromBase64url, randomBytes, utf8, viewOf } from '../bytes.ts';
import { hpke } from '../hpke.ts';
import type { KeyPair } from '../sealed-id/open.ts';
import type { PublicKey } from '../sealed-id/seal.ts';
import { CERTIFICATE_LENGTH } from './certificate.ts';
import { CallKeyError, orRefuse } from './errors.ts';
import { KEY_LENGTH, NONCE_LENGTH, pack, TAG_LENGTH, unpack } from './layout.ts';

const KEY_ID_LENGTH = 2;
const REPLY = utf8('reply');
const REPLY_KEY_LENGTH = 16;

const infoOf = (domain: string) => utf8(`sotto lookup v1\0${domain}`);
const replyKeyOf = (secret: Uint8Array) =>
  crypto.subtle.importKey('raw', secret as Bytes, 'AES-GCM', false, ['encrypt', 'decrypt']);

export interface Lookup {
  /** The body of the MESSAGE. It names nobody: the request's target does. */
  question: string;
  /** Gives the certificate, not yet verified. */
  open(reply: string): Promise<Bytes>;
}

/** `key` is the domain's `ecies` key. */
export async function beginLookup(domain: string, key: PublicKey): Promise<Lookup> {
  const publicKey = await hpke.DeserializePublicKey(fromBase64url(key.publicKey));
  const sent = await hpke.SendExport(publicKey, REPLY, REPLY_KEY_LENGTH, { info: infoOf(domain) });
  const replyKey = await replyKeyOf(sent.exportedSecret);
  return {
    question: pack(Uint8Array.of(key.id >> 8, key.id), sent.encapsulatedSecret),
    open: (reply) =>
      orRefuse('bad_lookup', async () => {
        const [iv, sealed] = unpack(reply, NONCE_LENGTH, CERTIFICATE_LENGTH + TAG_LENGTH);
        return new Uint8Array(await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, replyKey, sealed));
      }),
  };
}

export type Replier = (question: string, certificate: Bytes) => Promise<string>;

/** The home's side. */
export async function createReplier(domain: string, keys: KeyPair[]): Promise<Replier> {
  const pairs = new Map<number, { privateKey: CryptoKey; publicKey: CryptoKey }>();
  for (const { id, privateKey, publicKey } of keys.filter(({ suite }) => suite === 'ecies')) {
    pairs.set(id, {
      privateKey: await hpke.DeserializePrivateKey(fromBase64url(privateKey)),
      publicKey: await hpke.DeserializePublicKey(fromBase64url(publicKey)),
    });
  }
  return (question, certificate) =>
    orRefuse('bad_lookup', async () => {
      const [id, enc] = unpack(question, KEY_ID_LENGTH, KEY_LENGTH);
      const pair = pairs.get(viewOf(id).getUint16(0));
      if (!pair) throw new CallKeyError('bad_lookup');
      const secret = await hpke.ReceiveExport(pair, enc, REPLY, REPLY_KEY_LENGTH, { info: infoOf(domain) });
      // A question can be sent again under another target, so the nonce cannot be fixed.
      const iv = randomBytes(NONCE_LENGTH);
      const sealed = await crypto.subtle.encrypt(
        { name: 'AES-GCM', iv },
        await replyKeyOf(secret),
        certificate,
      );
      return pack(iv, new Uint8Array(sealed));
    });
}
