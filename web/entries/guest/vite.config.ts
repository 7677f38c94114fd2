import { fileURLToPath } from 'node:url';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

import { GUEST_LANGUAGES } from '../../../shared/text/languages.ts';
import { compressed } from '../../compressed.vite.config.ts';
import { manifest } from '../../manifest.vite.config.ts';
import { staticText } from '../../static-text.vite.config.ts';

const PAGE = 'assets/page.js';
const WORKER = 'assets/worker.js';

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** A guest's browser may cache nothing, so every visit fetches all of this, often on a phone. */
const CODINGS = { br: brotliCompressSync, gz: (bytes: Buffer) => gzipSync(bytes, { level: 9 }) };

/** `public/load.js` runs every script from a blob. It knows the page's name, and the page asks it for the rest. */
const throughLoader: Plugin = {
  name: 'through-loader',
  transformIndexHtml: { order: 'post', handler: (html) => html.replace(PAGE, 'load.js') },
  renderChunk: (code) =>
    code.replace(/\bimport\("\.\/(rest-[^"]+)"\)/, 'locate("/guest/assets/$1").then((url) => import(url))'),
  generateBundle(_, bundle) {
    if (Object.values(bundle).filter(({ type }) => type === 'chunk').length !== 2)
      this.error("A guest's page loads nothing on demand, because the server would see when.");
  },
};

/** A build of its own: a chunk shared with the phone would be cached, and would carry code for accounts. */
export default defineConfig({
  root: here('.'),
  base: '/guest/',
  resolve: {
    // Preact has React's interface at a tenth of its size.
    alias: { react: 'preact/compat', 'react-dom': 'preact/compat' },
    // The post-quantum library names exact versions of these, and would bring a second copy.
    dedupe: ['@noble/curves', '@noble/hashes'],
  },
  plugins: [react(), staticText(GUEST_LANGUAGES), throughLoader, compressed(CODINGS), manifest],
  worker: { rolldownOptions: { output: { entryFileNames: 'assets/[name].js' } } },
  experimental: {
    renderBuiltUrl: (file) => (file === WORKER ? { runtime: 'globalThis.workerUrl' } : undefined),
  },
  build: {
    outDir: here('../../../dist/web/guest'),
    emptyOutDir: true,
    modulePreload: false,
    assetsInlineLimit: 0,
    // The rest keeps the hash in its name, so that no page gets the rest of another release.
    rolldownOptions: { output: { entryFileNames: PAGE } },
  },
});
