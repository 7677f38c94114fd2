/** How a site serves the client. The server, the release's manifest and `sotto verify` all read it here. */
import type { Language } from '../text/languages.ts';

export const PHONE_FILE = '/index.html';
export const GUEST_FILE = '/guest/index.html';
export const ADMIN_FILE = '/admin/index.html';
/** It holds the socket to a visited proxy. */
export const VISIT_WORKER = '/visit-worker.js';

export const ERROR_KINDS = ['notFound', 'notNow'] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];
export const errorFile = (kind: ErrorKind, language: Language): string => `/errors/${kind}.${language}.html`;

export const POLICY = 'content-security-policy';
const CLOSED = "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** Every answer of a site has these, unless its file has others. */
export const USUAL_HEADERS = {
  // WebAssembly is for Argon2id, `data:` for the tab's icons, and `blob:` for recordings.
  [POLICY]:
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data:; " +
    `media-src blob:; connect-src 'self'; manifest-src 'self'; ${CLOSED}`,
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

type Headers = Record<string, string> & Record<typeof POLICY, string>;

/** By the start of a file's path. */
export const OWN_HEADERS: Record<string, Headers> = {
  '/guest/': {
    // The page runs its scripts from blobs: see `web/entries/guest/public/load.js`.
    [POLICY]:
      "default-src 'none'; script-src 'self' blob:; style-src 'self'; connect-src 'self'; img-src data:; " +
      `media-src blob:; ${CLOSED}`,
    // A cached script would show, after the history is cleared, that this browser was a guest here.
    'cache-control': 'no-store',
  },
  '/errors/': {
    [POLICY]: `default-src 'none'; img-src data:; style-src 'unsafe-inline'; ${CLOSED}`,
    // The address may hold a link's secret.
    'cache-control': 'no-store',
  },
  [VISIT_WORKER]: {
    [POLICY]: `default-src 'none'; connect-src 'self' ws: wss:; ${CLOSED}`,
    // A page could otherwise open this file as a window, and connect anywhere from there.
    'cross-origin-opener-policy': 'unsafe-none',
    // A cached copy would show that this browser has roamed.
    'cache-control': 'no-store',
  },
};

export const headersOf = (file: string): Headers => ({
  ...USUAL_HEADERS,
  ...Object.entries(OWN_HEADERS).find(([start]) => file.startsWith(start))?.[1],
});

/** WEBCAT allows no script from a blob. Only Firefox may be given this policy, and only Firefox runs WEBCAT. */
export const forWebcat = (policy: string): string => policy.replace("'self' blob:", "'self'");

/** The part of a WEBCAT manifest that a build can know. Hashes are SHA-256, in base64url. */
export interface Manifest {
  app: string;
  version: string;
  default_csp: string;
  extra_csp: Record<string, string>;
  default_index: string;
  default_fallback: string;
  files: Record<string, string>;
  wasm: string[];
}

/** Its place in `dist/`. */
export const MANIFEST_FILE = 'webcat/manifest.json';
