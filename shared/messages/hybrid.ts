/** HPKE (RFC 9180) with X-Wing, which joins ML-KEM-768 and X25519. What is stored can be attacked years later. */
import { KEM_MLKEM768_X25519 } from '@panva/hpke-noble';
import { AEAD_AES_256_GCM, CipherSuite, KDF_HKDF_SHA256 } from 'hpke';
import { type Bytes, base64url, concat, fromBase64url, utf8 } from '../base/bytes.ts';
import { TAG_LENGTH } from '../base/layout.ts';

const suite = new CipherSuite(KEM_MLKEM768_X25519, KDF_HKDF_SHA256, AEAD_AES_256_GCM);
const ENC_LENGTH = suite.KEM.Nenc;

/** How much longer sealing makes a value. */
export const SEAL_OVERHEAD = ENC_LENGTH + TAG_LENGTH;
/** In base64url. */
export const PUBLIC_KEY_LENGTH = Math.ceil((suite.KEM.Npk * 4) / 3);

export interface HybridPair {
  publicKey: string;
  open(purpose: string, sealed: Bytes): Promise<Bytes>;
}

export async function hybridPairOf(secret: Bytes): Promise<HybridPair> {
  const pair = await suite.DeriveKeyPair(secret);
  return {
    publicKey: base64url(await suite.SerializePublicKey(pair.publicKey)),
    async open(purpose, sealed) {
      const [enc, ciphertext] = [sealed.subarray(0, ENC_LENGTH), sealed.subarray(ENC_LENGTH)];
      return new Uint8Array(await suite.Open(pair, enc, ciphertext, { info: utf8(purpose) }));
    },
  };
}

export async function sealTo(publicKey: string, purpose: string, plaintext: Bytes): Promise<Bytes> {
  const key = await suite.DeserializePublicKey(fromBase64url(publicKey));
  const { encapsulatedSecret, ciphertext } = await suite.Seal(key, plaintext, { info: utf8(purpose) });
  return concat(encapsulatedSecret, ciphertext);
}
