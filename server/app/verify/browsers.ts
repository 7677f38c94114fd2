/** The headers with which browsers ask for a page or a file. A site can answer each of them differently. */
import { extname } from 'node:path';
import type { Language } from '../../../shared/text/languages.ts';

export interface Browser {
  name: 'Chromium' | 'Firefox' | 'Safari';
  /** What it sends as `Accept-Encoding`. */
  codings: string;
}

const ALL_CODINGS = 'gzip, deflate, br, zstd';
export const CHROMIUM: Browser = { name: 'Chromium', codings: ALL_CODINGS };

/** A site keeps a copy of a file for each coding, so each is also asked for alone. */
export const BROWSERS: Browser[] = [
  CHROMIUM,
  { name: 'Firefox', codings: ALL_CODINGS },
  { name: 'Safari', codings: 'gzip, deflate, br' },
  ...[...ALL_CODINGS.split(', '), 'identity'].map((codings) => ({ ...CHROMIUM, codings })),
];

const AGENTS = {
  Chromium:
    'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36',
  Firefox: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:153.0) Gecko/20100101 Firefox/153.0',
  Safari:
    'Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1',
};

/** The destination and the mode of the Fetch standard. */
type Purpose = [destination: string, mode: string];

const PAGE: Purpose = ['document', 'navigate'];
const BY_SCRIPT: Purpose = ['empty', 'cors'];
const BY_SUFFIX: Record<string, Purpose> = {
  '.js': ['script', 'cors'],
  '.css': ['style', 'cors'],
  '.json': BY_SCRIPT,
  '.png': ['image', 'no-cors'],
  '.svg': ['image', 'no-cors'],
  '.webmanifest': ['manifest', 'cors'],
};

export function purposesOf(path: string): Purpose[] {
  if (path === '/service-worker.js') return [['serviceworker', 'same-origin']];
  const usual: Purpose = /worker.*\.js$/.test(path)
    ? ['worker', 'same-origin']
    : (BY_SUFFIX[extname(path)] ?? PAGE);
  // The guest's loader fetches its scripts, and the service worker fetches the phone's page.
  return /^\/guest\/assets\/.*\.js$|^\/sign-in$/.test(path) ? [usual, BY_SCRIPT] : [usual];
}

export const requestHeaders = (
  { name, codings }: Browser,
  [destination, mode]: Purpose,
  language: Language,
) => ({
  'user-agent': AGENTS[name],
  accept:
    destination === 'document' ? 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8' : '*/*',
  'accept-encoding': codings,
  'accept-language': language,
  'sec-fetch-dest': destination,
  'sec-fetch-mode': mode,
  'sec-fetch-site': destination === 'document' ? 'none' : 'same-origin',
  ...(destination === 'serviceworker' && { 'service-worker': 'script' }),
});
