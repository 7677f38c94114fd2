import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Plugin } from 'vite';
import product from '../package.json' with { type: 'json' };
import { filesIn } from '../scripts/lib/files.js';
import { ADMIN_PAGE } from '../shared/api/admin.ts';
import {
  ADMIN_FILE,
  forWebcat,
  GUEST_FILE,
  headersOf,
  MANIFEST_FILE,
  type Manifest,
  OWN_HEADERS,
  PHONE_FILE,
  POLICY,
  USUAL_HEADERS,
} from '../shared/api/client.ts';
import { SHORT_PREFIX, SIGN_IN_PAGE } from '../shared/api/pages.ts';

/** Libraries carry their WebAssembly in base64, where its first bytes read like this. */
const WASM = /AGFzbQEAAAA[A-Za-z\d+/]+/g;

const hashOf = (bytes: Buffer) => createHash('sha256').update(bytes).digest('base64url');

function manifestOf(root: string): Manifest {
  const contents = new Map<string, Buffer>(
    filesIn(root, /\.(br|gz)$/).map((file: string) => [`/${relative(root, file)}`, readFileSync(file)]),
  );
  const files = Object.fromEntries([...contents].map(([path, bytes]) => [path, hashOf(bytes)]));
  const modules = [...contents.values()].flatMap((bytes) => bytes.toString().match(WASM) ?? []);
  const policies = Object.entries({ ...OWN_HEADERS, [SHORT_PREFIX]: headersOf(GUEST_FILE) });
  return {
    app: 'Sotto',
    version: product.version,
    default_csp: USUAL_HEADERS[POLICY],
    extra_csp: Object.fromEntries(policies.map(([start, headers]) => [start, forWebcat(headers[POLICY])])),
    // WEBCAT's extension adds this to a path that ends in a slash.
    default_index: PHONE_FILE.slice(1),
    // There is only one fallback, and short addresses need it.
    default_fallback: GUEST_FILE,
    files: { ...files, [SIGN_IN_PAGE]: files[PHONE_FILE], [ADMIN_PAGE]: files[ADMIN_FILE] },
    wasm: [...new Set(modules.map((module) => hashOf(Buffer.from(module, 'base64'))))].sort(),
  };
}

/** For the guest's build, which comes last, and is written into the folder of the rest. */
export const manifest: Plugin = {
  name: 'manifest',
  writeBundle({ dir = '' }) {
    const root = dirname(dir);
    const file = join(root, '..', MANIFEST_FILE);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${JSON.stringify({ manifest: manifestOf(root), signatures: {} }, null, 2)}\n`);
  },
};
