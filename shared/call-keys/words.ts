import { wordlist } from '@scure/bip39/wordlists/english.js';
import { type Bytes, viewOf } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';

const WORDS = 4;

/** The same 44 bits twice: as words, and as each word's place in the list, for people who read no English. */
export interface Words {
  words: string[];
  numbers: string[];
}

/** Each word is one of the 2,048 of BIP 39. */
export async function wordsOf(k0: Bytes, opening: Bytes): Promise<Words> {
  const bits = viewOf(await hkdf(k0, opening, 'sotto words v1', 2 * WORDS));
  const places = Array.from({ length: WORDS }, (_, i) => bits.getUint16(2 * i) % wordlist.length);
  return {
    words: places.map((place) => wordlist[place] as string),
    numbers: places.map((place) => String(place + 1).padStart(4, '0')),
  };
}
