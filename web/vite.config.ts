import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { ACCOUNT_LANGUAGES } from '../shared/text/languages.ts';
import { compressed } from './compressed.vite.config.ts';
import { errorPages } from './error-pages.vite.config.ts';
import { staticText } from './static-text.vite.config.ts';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: here('entries'),
  publicDir: here('public'),
  // The post-quantum library names exact versions of these, and would bring a second copy.
  resolve: { dedupe: ['@noble/curves', '@noble/hashes'] },
  plugins: [react(), staticText(ACCOUNT_LANGUAGES), errorPages, compressed({ gz: gzipSync })],
  worker: {
    rolldownOptions: {
      // A service worker's address must outlast upgrades, and bounds its scope.
      output: {
        entryFileNames: ({ name }) => (name === 'service-worker' ? '[name].js' : 'assets/[name]-[hash].js'),
      },
    },
  },
  build: {
    outDir: here('../dist/web'),
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    // The largest has the lists of common passwords, and is loaded only to check a new one.
    chunkSizeWarningLimit: 1800,
    rolldownOptions: {
      input: {
        phone: here('entries/index.html'),
        admin: here('entries/admin/index.html'),
        transit: here('entries/transit/index.html'),
      },
    },
  },
});
