import { wordlist } from '@scure/bip39/wordlists/english.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { containsWords, newWords, readWords } from './words.ts';

const ELEVEN = 'cat river dawn legal winner thank year wave sausage worth useful'.split(' ');
const WORDS = [...ELEVEN, wordlist.find((last) => Array.isArray(readWords([...ELEVEN, last].join(' '))))];

test('words are accepted in any case and spacing, and with their numbers', () => {
  const gap = fc.constantFrom(' ', '  ', '\n', '\r\n', '\t', ', ', '-', '\u00a0', '\u3000', ' 7. ');
  const typing = fc.array(fc.tuple(gap, fc.boolean()), { minLength: 12, maxLength: 12 });
  const property = fc.property(typing, (ways) => {
    const words = newWords();
    const typed = words.map((word, i) => ways[i][0] + (ways[i][1] ? word.toUpperCase() : word));
    expect(readWords(`${typed.join('')} `)).toEqual(words);
  });
  fc.assert(property, { seed: 16 });
});

test.each([
  [WORDS.with(4, 'winnre'), { type: 'word', place: 5, word: 'winnre' }],
  // These slips make other words of the list.
  [WORDS.with(0, 'car'), { type: 'word', place: 1, word: 'car' }],
  [WORDS.with(0, 'chat'), { type: 'word', place: 1, word: 'chat' }],
  [WORDS.with(2, 'lawn'), { type: 'word', place: 3, word: 'lawn' }],
  [WORDS.slice(1), { type: 'count', count: 11 }],
  [[], { type: 'count', count: 0 }],
  [WORDS.with(1, WORDS[3]).with(3, WORDS[1]), { type: 'order' }],
])('a mistake is pointed out: %j', (words, mistake) => expect(readWords(words.join(' '))).toEqual(mistake));

test("a text that gives words away is known, whether they are this page's or earlier ones", () => {
  expect(containsWords(`My code: ${WORDS.join(', ').toUpperCase()}. Any news?`, newWords())).toBe(true);
  expect(containsWords(WORDS.slice(3).reverse().join(' and '), WORDS)).toBe(true);
  expect(containsWords('Thank you. At dawn the cat was by the river.', WORDS)).toBe(false);
});
