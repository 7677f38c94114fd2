import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

/** Writes a compressed copy beside each file of a build, for each suffix. The server sends those to browsers that take them. */
export const compressed = (codings: Record<string, (bytes: Buffer) => Buffer>): Plugin => ({
  name: 'compressed',
  writeBundle({ dir = '' }, bundle) {
    for (const file of Object.keys(bundle).map((name) => join(dir, name))) {
      for (const [suffix, compress] of Object.entries(codings))
        writeFileSync(`${file}.${suffix}`, compress(readFileSync(file)));
    }
  },
});
