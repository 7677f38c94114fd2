import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtPath } from '../../base/built-files.ts';
import { readManifest } from './index.ts';

const manifest = await readManifest();
const textOf = (path) => readFileSync(builtPath(`web${path}`), 'utf8');

test("the manifest keeps to WEBCAT's rules for paths and policies", () => {
  const { files, default_index, default_fallback, default_csp, extra_csp } = manifest;
  for (const hash of [files[`/${default_index}`], files[default_fallback], ...Object.values(files)])
    expect(hash).toMatch(/^[\w-]{43}$/);
  for (const policy of [default_csp, ...Object.values(extra_csp)]) {
    expect(policy).toMatch(/^default-src 'none';[^,]*$/);
    const scripts = /script-src ([^;]*)/.exec(policy)?.[1].split(' ') ?? [];
    expect(["'self'", "'wasm-unsafe-eval'"]).toEqual(expect.arrayContaining(scripts));
  }
});

test('no file names a host, except in the identifiers of XML and SDP, and in the errors of React', () => {
  const files = Object.keys(manifest.files).filter((path) => path.includes('.'));
  const hosts = files.flatMap(
    (path) => textOf(path).match(/(?<=(https?|wss?):\/\/)[\w-]+(\.[\w-]+)+/g) ?? [],
  );
  expect(new Set(hosts)).toEqual(new Set(['www.w3.org', 'www.ietf.org', 'react.dev']));
});

test("the guest's loader is too short for Chromium's code cache", () => {
  expect(textOf('/guest/load.js').length).toBeLessThan(1024);
});
