/**
 * Two sentences of our own, spoken by espeak-ng 1.51:
 *
 *   espeak-ng -v en-gb -s 165 --stdout "Meet me by the old clock on Thursday, and bring the blue notebook. \
 *   Nobody else knows that we have spoken." | sox -R - -r 16000 -b 16 caller.wav gain -n -3
 *   espeak-ng -v en-us+f3 -s 150 --stdout "Six yellow kites flew past my window just after lunch. \
 *   Which train should I catch?" | sox -R - -r 16000 -b 16 callee.wav gain -n -3
 */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const WAV_HEADER_LENGTH = 44;

export interface Voice {
  file: string;
  /** Mono, at `SAMPLE_RATE`. */
  samples: number[];
}

function load(name: string): Voice {
  const file = fileURLToPath(new URL(name, import.meta.url));
  const pcm = readFileSync(file).subarray(WAV_HEADER_LENGTH);
  return {
    file,
    samples: Array.from({ length: pcm.length / 2 }, (_, i) => pcm.readInt16LE(2 * i) / 2 ** 15),
  };
}

export const VOICES = { caller: load('caller.wav'), callee: load('callee.wav') };
