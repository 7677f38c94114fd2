// Loaded on demand, since its lists of words are large.
import { ZxcvbnFactory } from '@zxcvbn-ts/core';
import * as common from '@zxcvbn-ts/language-common';
import * as english from '@zxcvbn-ts/language-en';

const estimator = new ZxcvbnFactory({
  graphs: common.adjacencyGraphs,
  dictionary: { ...common.dictionary, ...english.dictionary },
});

/** How many guesses it would take someone who knows the `clues`, as a power of ten. */
export const guessesFor = (password: string, clues: string[]): number =>
  estimator.check(password, clues).guessesLog10;
