/**
 * Asking a home for a user's certificate. The reply is encrypted under a secret exported from the question,
 * so a proxy cannot read it.
 */
import { type Bytes, base64url, concat, fromBase64url, utf8, viewOf } from '../base/bytes.ts';
import { decrypt, encrypt, importAesKey } from '../base/cipher.ts';
import { hpke } from '../base/hpke.ts';
import { KEY_LENGTH, split } from '../base/layout.ts';
import { isSealed } from '../sealed-id/format.ts';
import type { KeyPair } from '../sealed-id/open.ts';
import type { PublicKey } from '../sealed-id/seal.ts';
import { CERTIFICATE_LENGTH } from './certificate.ts';
import { CallKeyError, orRefuse } from './errors.ts';
import { type HelloPsk, helloSecretOf, newPsk, PSK_ID_LENGTH } from './hello-psk.ts';

/** The only one that is asked in and answered. A domain's document names it. */
export const LOOKUP_VERSION = 3;

const KEY_ID_LENGTH = 2;
const REPLY = utf8('reply');
const REPLY_KEY_LENGTH = 16;

const infoOf = (domain: string) => utf8(`sotto lookup v1\0${domain}`);

/**
 * Anyone can send a captured question again, to a guess of the callee, and hand the caller that reply. If the call
 * then went on, the guess would be proved right. So a reply opens only for the target that it was asked under.
 */
const boundTo = (target: string) => utf8(`target\0${isSealed(target) ? target : ''}`);

export interface Lookup {
  /** The body of the MESSAGE. It names nobody: the request's target does. */
  question: string;
  /** The certificate is not yet verified. `target` is the user part that the MESSAGE was addressed to. */
  open(reply: string, target: string): Promise<HelloPsk & { certificate: Bytes }>;
}

/** `key` is the domain's `ecies` key. */
export async function beginLookup(domain: string, key: PublicKey): Promise<Lookup> {
  const publicKey = await hpke.DeserializePublicKey(fromBase64url(key.publicKey));
  const sent = await hpke.SendExport(publicKey, REPLY, REPLY_KEY_LENGTH, { info: infoOf(domain) });
  const replyKey = await importAesKey(sent.exportedSecret as Bytes);
  return {
    question: base64url(concat(Uint8Array.of(LOOKUP_VERSION, key.id >> 8, key.id), sent.encapsulatedSecret)),
    open: (reply, target) =>
      orRefuse('bad_lookup', async () => {
        const opened = await decrypt(replyKey, reply, boundTo(target));
        const [certificate, pskId, psk] = split(opened, CERTIFICATE_LENGTH, PSK_ID_LENGTH, KEY_LENGTH);
        return { certificate, pskId, psk };
      }),
  };
}

export type Replier = (
  question: string,
  holder: { user: string; certificate: Bytes },
  target: string,
) => Promise<string>;

/** The home's side. */
export async function createReplier(domain: string, keys: KeyPair[]): Promise<Replier> {
  const pairs = new Map<number, { privateKey: CryptoKey; publicKey: CryptoKey; raw: string }>();
  for (const { id, privateKey, publicKey } of keys.filter(({ suite }) => suite === 'ecies')) {
    pairs.set(id, {
      raw: privateKey,
      privateKey: await hpke.DeserializePrivateKey(fromBase64url(privateKey)),
      publicKey: await hpke.DeserializePublicKey(fromBase64url(publicKey)),
    });
  }
  return (question, { user, certificate }, target) =>
    orRefuse('bad_lookup', async () => {
      const [[version], id, enc] = split(fromBase64url(question), 1, KEY_ID_LENGTH, KEY_LENGTH);
      const keyId = viewOf(id).getUint16(0);
      const pair = pairs.get(keyId);
      if (!pair || version !== LOOKUP_VERSION) throw new CallKeyError('bad_lookup');
      const secret = await hpke.ReceiveExport(pair, enc, REPLY, REPLY_KEY_LENGTH, { info: infoOf(domain) });
      const { pskId, psk } = await newPsk(keyId, await helloSecretOf(pair.raw, user));
      return encrypt(await importAesKey(secret as Bytes), concat(certificate, pskId, psk), boundTo(target));
    });
}
