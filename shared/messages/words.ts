/** A guest's twelve words, from the list of BIP 39. Eleven are random, which is 121 bits, and the last checks them. */
import { sha256 } from '@noble/hashes/sha2.js';
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { utf8, viewOf } from '../base/bytes.ts';

export const WORD_COUNT = 12;
/** With this many of them, the rest can be guessed. */
const TELLING_COUNT = 7;

const KNOWN = new Set(wordlist);

const wordAt = (bits: number) => wordlist[bits % wordlist.length] as string;

const checkWordOf = (words: string[]) =>
  wordAt(
    viewOf(sha256(utf8(`sotto check word v1 ${words.slice(0, WORD_COUNT - 1).join(' ')}`))).getUint16(0),
  );

const isValid = (words: string[]) =>
  words.every((word) => KNOWN.has(word)) && checkWordOf(words) === words[WORD_COUNT - 1];

export function newWords(): string[] {
  const words = Array.from(crypto.getRandomValues(new Uint16Array(WORD_COUNT - 1)), wordAt);
  return [...words, checkWordOf(words)];
}

/** Whatever is not a letter only separates them, so numbers and commas do no harm. */
const wordsIn = (typed: string): string[] =>
  typed
    .normalize('NFKC')
    .toLowerCase()
    .match(/\p{L}+/gu) ?? [];

/** `place` counts from 1. With `order`, each is a word of the list, but no single slip of a letter explains the fault. */
export type Mistake =
  { type: 'count'; count: number } | { type: 'word'; place: number; word: string } | { type: 'order' };

export function readWords(typed: string): string[] | Mistake {
  const words = wordsIn(typed);
  const at = (index: number): Mistake => ({ type: 'word', place: index + 1, word: words[index] as string });
  const unknown = words.findIndex((word) => !KNOWN.has(word));
  if (unknown >= 0) return at(unknown);
  if (words.length !== WORD_COUNT) return { type: 'count', count: words.length };
  if (isValid(words)) return words;
  const slipped = words.findIndex((word, index) =>
    wordlist.some((meant) => differByALetter(word, meant) && isValid(words.with(index, meant))),
  );
  return slipped >= 0 ? at(slipped) : { type: 'order' };
}

/** One letter was changed, added or left out. */
function differByALetter(a: string, b: string): boolean {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const restOf = (word: string, other: string) => word.slice(same + Number(word.length >= other.length));
  return restOf(a, b) === restOf(b, a);
}

/** Whether a text gives away this guest's `own` words, or holds any conversation's twelve in their order. */
export function containsWords(text: string, own: string[]): boolean {
  const words = wordsIn(text);
  if (own.filter((word) => words.includes(word)).length >= TELLING_COUNT) return true;
  return words.some((_, index) => isValid(words.slice(index, index + WORD_COUNT)));
}
