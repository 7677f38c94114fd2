import { wordlist } from '@scure/bip39/wordlists/english.js';
import { type Bytes, viewOf } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';

const WORDS = 4;

/** 44 bits: 11 for each word from the 2,048 of BIP 39. */
export async function wordsOf(k0: Bytes, opening: Bytes): Promise<string[]> {
  const bits = viewOf(await hkdf(k0, opening, 'sotto words v1', 2 * WORDS));
  return Array.from({ length: WORDS }, (_, i) => wordlist[bits.getUint16(2 * i) % wordlist.length] as string);
}
