/** What to ask a site, and what this release may answer. */
import { randomUUID } from 'node:crypto';
import { ADMIN_PAGE } from '../../../shared/api/admin.ts';
import { ADMIN_FILE, errorFile, GUEST_FILE, type Manifest, PHONE_FILE } from '../../../shared/api/client.ts';
import { SHORT_PREFIX, SIGN_IN_PAGE } from '../../../shared/api/pages.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';
import { GUEST_LANGUAGES, type Language } from '../../../shared/text/languages.ts';
import { BROWSERS, type Browser, CHROMIUM, purposesOf, requestHeaders } from './browsers.ts';

/** With a `location`, it has the file's headers and no body. */
export interface Expected {
  status: number;
  file: string;
  location?: string;
}

export interface Question {
  path: string;
  browser: Browser;
  headers: Record<string, string>;
  /** Any one of these is right. */
  expected: Expected[];
}

/** Links that mail or chat has damaged, and where each must lead. */
const REPAIRS: Record<string, string> = {
  '/guest': GUEST_PAGE,
  '/guest/%23link': `${GUEST_PAGE}#link`,
  '/%23invite=token': '/#invite=token',
};

function expectedAt(path: string, { files }: Manifest, language: Language): Expected[] {
  const found = (file: string) => ({ status: 200, file });
  const missing = { status: 404, file: errorFile('notFound', language) };
  const repaired = (location?: string) => ({ ...missing, status: 303, location });
  if (path in REPAIRS) return [repaired(REPAIRS[path])];
  if (path === '/') return [found(PHONE_FILE), found(GUEST_FILE)];
  if (path === SIGN_IN_PAGE) return [found(PHONE_FILE)];
  if (path === GUEST_PAGE || path.startsWith(SHORT_PREFIX)) return [found(GUEST_FILE)];
  // The operator may have turned it off.
  if (path === `${ADMIN_PAGE}/`) return [found(ADMIN_FILE), repaired(ADMIN_PAGE)];
  if (path === ADMIN_PAGE || path === ADMIN_FILE) return [found(ADMIN_FILE), missing];
  return [path in files && !/^\/(errors|transit)\//.test(path) ? found(path) : missing];
}

/** `own` is the page that the user has named, such as a short address. */
export function questionsFor(manifest: Manifest, own: string): Question[] {
  const ask = (path: string, browser: Browser, language: Language = 'en') =>
    purposesOf(path).map((purpose) => ({
      path,
      browser,
      headers: requestHeaders(browser, purpose, language),
      expected: expectedAt(path, manifest, language),
    }));
  const name = randomUUID().slice(0, 8);
  const pages = new Set([own, '/', SIGN_IN_PAGE, GUEST_PAGE, SHORT_PREFIX + name, `/${name}`]);
  const files = Object.keys(manifest.files).filter((path) => !path.startsWith('/errors/'));
  const paths = new Set([...pages, `${ADMIN_PAGE}/`, ...Object.keys(REPAIRS), ...files]);
  return [
    ...[...paths].flatMap((path) => BROWSERS.flatMap((browser) => ask(path, browser))),
    ...[...pages].flatMap((path) => GUEST_LANGUAGES.flatMap((language) => ask(path, CHROMIUM, language))),
  ];
}
