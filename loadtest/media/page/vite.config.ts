import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: here('.'),
  build: { modulePreload: { polyfill: false } },
  plugins: [
    {
      name: 'speech',
      generateBundle() {
        const source = readFileSync(here('../../../e2e/speech/caller.wav'));
        this.emitFile({ type: 'asset', fileName: 'speech.wav', source });
      },
    },
  ],
});
