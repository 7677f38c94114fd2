/**
 * A channel's handshake, made of two HPKE exports (RFC 9180 section 6.2). The first is to the home's lasting key, so
 * only the home can answer. The second is to a fresh key of the browser, so a later theft of the lasting key opens nothing.
 */

import type { PinnedHome } from '../api/entry.ts';
import { type Bytes, base64url, concat, equalBytes, fromBase64url, utf8 } from '../base/bytes.ts';
import { hpke } from '../base/hpke.ts';
import { KEY_LENGTH, split } from '../base/layout.ts';
import { Records } from './records.ts';

const VERSION = Uint8Array.of(1);
const LABEL = 'sotto channel v1';
const KEYS = utf8('keys');
/** The key towards the home, the key towards the browser, and the home's proof that it has both. */
const EXPORTED = [KEY_LENGTH, KEY_LENGTH, KEY_LENGTH] as const;
const EXPORTED_LENGTH = EXPORTED.length * KEY_LENGTH;

type KeyPair = Awaited<ReturnType<typeof hpke.GenerateKeyPair>>;

const firstOf = (domain: string) => ({ info: utf8(`${LABEL} hello\0${domain}`) });
const secondOf = (hello: Uint8Array, psk: Uint8Array) => ({
  info: concat(utf8(`${LABEL} answer\0`), hello),
  psk,
  pskId: utf8(LABEL),
});

/** The browser's side. `finish` rejects unless the answer is from the holder of the pinned key. */
export async function beginHandshake({ domain, key }: PinnedHome) {
  const [fresh, homeKey] = await Promise.all([
    hpke.GenerateKeyPair(),
    hpke.DeserializePublicKey(fromBase64url(key)),
  ]);
  const share = await hpke.SerializePublicKey(fresh.publicKey);
  const first = await hpke.SendExport(homeKey, share, KEY_LENGTH, firstOf(domain));
  const hello = concat(VERSION, first.encapsulatedSecret, share);

  async function finish(answer: Uint8Array): Promise<Records> {
    const [enc, proof] = split(answer, KEY_LENGTH, KEY_LENGTH);
    const options = secondOf(hello, first.exportedSecret);
    const exported = await hpke.ReceiveExport(fresh, enc, KEYS, EXPORTED_LENGTH, options);
    const [toHome, toBrowser, expected] = split(exported, ...EXPORTED);
    if (!equalBytes(proof, expected)) throw new Error('The answer is not from the pinned key');
    return new Records(toHome, toBrowser);
  }
  return { hello, finish };
}

/** The home's side. It says nothing of who sent the hello. */
export async function answerHandshake(
  domain: string,
  pair: KeyPair,
  hello: Uint8Array,
): Promise<{ answer: Bytes; records: Records }> {
  const [version, enc, share] = split(hello, VERSION.length, KEY_LENGTH, KEY_LENGTH);
  if (!equalBytes(version, VERSION)) throw new RangeError('The hello is of another version');
  const psk = await hpke.ReceiveExport(pair, enc, share, KEY_LENGTH, firstOf(domain));
  const freshKey = await hpke.DeserializePublicKey(share);
  const second = await hpke.SendExport(freshKey, KEYS, EXPORTED_LENGTH, secondOf(hello, psk));
  const [toHome, toBrowser, proof] = split(second.exportedSecret, ...EXPORTED);
  return { answer: concat(second.encapsulatedSecret, proof), records: new Records(toBrowser, toHome) };
}

/** RFC 9180 section 7.1.3. `seed` must be secret, and have 32 bytes. */
export async function channelKeysFrom(seed: Uint8Array): Promise<{ pair: KeyPair; publicKey: string }> {
  const pair = await hpke.DeriveKeyPair(seed);
  return { pair, publicKey: base64url(await hpke.SerializePublicKey(pair.publicKey)) };
}
