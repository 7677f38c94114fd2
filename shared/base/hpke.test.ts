import { existsSync, readFileSync } from 'node:fs';
import { AEAD_AES_128_GCM, CipherSuite, KDF_HKDF_SHA256, KEM_DHKEM_X25519_HKDF_SHA256 } from 'hpke';
import { expect, test } from 'vitest';
import { hpke } from './hpke.ts';

const VECTORS = new URL('../../../shared/vectors/hpke-rfc9180-x25519-sha256-aes128gcm.json', import.meta.url);
const bytes = (text) => (text === undefined ? undefined : Uint8Array.from(Buffer.from(text, 'hex')));
const hex = (value) => Buffer.from(value).toString('hex');

/** The same suite, with the vector's ephemeral key in place of a random one. */
function withEphemeral(pair) {
  const kem = () => ({ ...KEM_DHKEM_X25519_HKDF_SHA256(), GenerateKeyPair: async () => pair });
  return new CipherSuite(kem, KDF_HKDF_SHA256, AEAD_AES_128_GCM);
}

test.for([0, 1])('mode %i agrees with RFC 9180 appendix A.1, in both directions', async (mode, { skip }) => {
  skip(!existsSync(VECTORS), 'the vectors may not be copied, and ../shared/vectors is absent');
  const vector = JSON.parse(readFileSync(VECTORS, 'utf8')).find((one) => one.mode === mode);
  expect([hpke.KEM.id, hpke.KDF.id, hpke.AEAD.id]).toEqual([vector.kem_id, vector.kdf_id, vector.aead_id]);
  const options = { info: bytes(vector.info), psk: bytes(vector.psk), pskId: bytes(vector.psk_id) };
  const pair = await hpke.DeriveKeyPair(bytes(vector.ikmR));
  expect(hex(await hpke.SerializePublicKey(pair.publicKey))).toBe(vector.pkRm);

  const ephemeral = await hpke.DeriveKeyPair(bytes(vector.ikmE));
  const { encapsulatedSecret, ctx: sender } = await withEphemeral(ephemeral).SetupSender(
    pair.publicKey,
    options,
  );
  expect(hex(encapsulatedSecret)).toBe(vector.enc);
  const recipient = await hpke.SetupRecipient(pair, bytes(vector.enc), options);
  expect(Math.min(vector.encryptions.length, vector.exports.length)).toBeGreaterThan(1);
  for (const { pt, aad, ct } of vector.encryptions) {
    expect(hex(await sender.Seal(bytes(pt), bytes(aad)))).toBe(ct);
    expect(hex(await recipient.Open(bytes(ct), bytes(aad)))).toBe(pt);
  }
  for (const { exporter_context, L, exported_value } of vector.exports) {
    for (const side of [sender, recipient])
      expect(hex(await side.Export(bytes(exporter_context), L))).toBe(exported_value);
  }
});
