/** The load test's pages. One of them can call without the frame layer, so no server may serve them. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: here('.'),
  build: {
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: {
        invite: here('client/page/invite.html'),
        probe: here('client/page/probe.ts'),
        playout: here('media/page/index.html'),
        cost: here('media/page/cost.html'),
      },
      output: { entryFileNames: '[name].js' },
    },
  },
  plugins: [
    {
      name: 'speech',
      generateBundle() {
        const source = readFileSync(here('../e2e/speech/caller.wav'));
        this.emitFile({ type: 'asset', fileName: 'speech.wav', source });
      },
    },
  ],
});
