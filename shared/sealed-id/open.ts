import { type Bytes, concat, fromBase64url } from '../base/bytes.ts';
import { hpke } from '../base/hpke.ts';
import { contextOf, ENC_LENGTH, type Envelope, NONCE_LENGTH, TICKET_LENGTH } from './format.ts';
import { deriveTicketKey, type PublicKey, RSA_OAEP } from './seal.ts';

/** The private half is raw for `ecies` and PKCS #8 for `rsa`, in base64url. */
export interface KeyPair extends PublicKey {
  privateKey: string;
}

export interface Opener {
  /**
   * Decrypts a sealed ID; `decodeClaim` then checks it. Every failure gives `undefined`.
   * `secret` is needed for the `aes` suite: that of the device to which the ticket belongs.
   */
  open(envelope: Envelope, secret?: Bytes): Promise<Uint8Array | undefined>;
}

type Decrypt = (envelope: Envelope) => Promise<Uint8Array>;

/** Opens IDs with WebCrypto alone. The server prefers its addon, which is many times faster. */
export async function createWebCryptoOpener(domain: string, keys: KeyPair[]): Promise<Opener> {
  const context = contextOf(domain);
  const decrypts = new Map<string, Decrypt>();
  for (const key of keys) {
    decrypts.set(`${key.suite} ${key.id}`, await (key.suite === 'rsa' ? rsa : ecies)(key, context));
  }
  return {
    async open(envelope, secret) {
      try {
        if (envelope.suite === 'aes') return secret && (await aes(envelope, secret, context));
        return await decrypts.get(`${envelope.suite} ${envelope.keyId}`)?.(envelope);
      } catch {
        return undefined;
      }
    },
  };
}

async function rsa({ privateKey }: KeyPair, context: Bytes): Promise<Decrypt> {
  const key = await crypto.subtle.importKey('pkcs8', fromBase64url(privateKey), RSA_OAEP, false, ['decrypt']);
  return async ({ header, body }) =>
    new Uint8Array(await crypto.subtle.decrypt({ ...RSA_OAEP, label: concat(context, header) }, key, body));
}

async function ecies(pair: KeyPair, context: Bytes): Promise<Decrypt> {
  const key = {
    privateKey: await hpke.DeserializePrivateKey(fromBase64url(pair.privateKey)),
    publicKey: await hpke.DeserializePublicKey(fromBase64url(pair.publicKey)),
  };
  return ({ header, body }) =>
    hpke.Open(key, body.subarray(0, ENC_LENGTH), body.subarray(ENC_LENGTH), { info: context, aad: header });
}

async function aes({ header, body }: Envelope, secret: Bytes, context: Bytes): Promise<Uint8Array> {
  const ciphertextAt = TICKET_LENGTH + NONCE_LENGTH;
  const key = await deriveTicketKey(secret, body.subarray(0, TICKET_LENGTH), context);
  const iv = body.subarray(TICKET_LENGTH, ciphertextAt);
  const params = { name: 'AES-GCM', iv, additionalData: concat(context, header) };
  return new Uint8Array(await crypto.subtle.decrypt(params, key, body.subarray(ciphertextAt)));
}
