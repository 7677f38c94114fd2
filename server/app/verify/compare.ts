/** Compares one answer with what this release would have given. */
import { extname } from 'node:path';
import { ADMIN_FILE, forWebcat, headersOf, type Manifest, POLICY } from '../../../shared/api/client.ts';
import { VERIFY_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';
import { type Answer, hashOf } from './download.ts';
import type { Expected, Question } from './questions.ts';

/** `part` is `content`, `status`, `answer`, or `header` and a name. `null` stands for no header. All are safe to print. */
export interface Mismatch {
  part: string;
  expected: string | null;
  found: string | null;
}

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.webmanifest': 'application/manifest+json',
};

/** Browsers keep learning headers, so any that is not known to be harmless is a difference. */
const HARMLESS =
  /^(accept-ranges|age|connection|content-encoding|content-length|date|etag|keep-alive|last-modified|server|transfer-encoding|vary|via|x-.*)$/;
/** RFC 7838. An alternative that names no host is on the same one, as Caddy's offer of HTTP/3 is. */
const SAME_HOST = /^h[\w-]+=":\d+"(; ?ma=\d+)?$/;
const ONION = /^https?:\/\/[a-z2-7]{56}\.onion(\/.*)$/;

/** Only printable ASCII is left, so a site cannot write to the terminal. */
export function printable(text: string): string {
  const { shownLength } = VERIFY_LIMITS;
  const escaped = text.replace(/[^ -~]/g, (one) => `\\x${one.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return escaped.length > shownLength ? `${escaped.slice(0, shownLength)}...` : escaped;
}

/** Whether a site may send this in place of what is `wanted`. */
function isAllowed(
  name: string,
  value: string,
  wanted: string | undefined,
  file: string,
  question: Question,
) {
  if (wanted === undefined) {
    if (name === 'alt-svc') return value.split(/, ?/).every((one) => SAME_HOST.test(one));
    if (name === 'onion-location') return ONION.exec(value)?.[1] === question.path;
    // In a guest's browser it would be a trace of the visit.
    if (name === 'strict-transport-security')
      return !file.startsWith(GUEST_PAGE) && !file.startsWith('/errors/');
    return HARMLESS.test(name);
  }
  if (name === POLICY) return question.browser.name === 'Firefox' && value === forWebcat(wanted);
  const type = value.replace(/; ?charset=utf-8$/i, '').replace('application/javascript', 'text/javascript');
  return name === 'content-type' && type === wanted;
}

function against(
  { status, file, location }: Expected,
  question: Question,
  answer: Answer,
  { files }: Manifest,
) {
  const mismatches: Mismatch[] = [];
  const add = (part: string, expected: string | undefined, found: string | undefined) =>
    mismatches.push({
      part: printable(part),
      expected: expected ?? null,
      found: found === undefined ? null : printable(found),
    });
  if (answer.status !== status) {
    const target = answer.headers.get('location');
    add('status', `${status}`, `${answer.status}${target ? ` to ${target}` : ''}`);
    return mismatches;
  }
  const hash = location ? hashOf('') : files[file];
  if (answer.hash !== hash) add('content', hash, answer.hash);
  const wanted = new Map(
    Object.entries({
      'cache-control': file === ADMIN_FILE ? 'no-store' : 'public, max-age=0',
      ...headersOf(file),
      ...(location ? { location } : { 'content-type': TYPES[extname(file)] }),
    }),
  );
  for (const name of new Set([...wanted.keys(), ...answer.headers.keys()])) {
    const [expected, found] = [wanted.get(name), answer.headers.get(name)];
    if (found !== expected && (found === undefined || !isAllowed(name, found, expected, file, question)))
      add(`header ${name}`, expected, found);
  }
  return mismatches;
}

/** Where several answers are right, it compares with the nearest. */
export function compare(question: Question, answer: Answer, manifest: Manifest): Mismatch[] {
  const fitting = question.expected.filter(({ status }) => status === answer.status);
  return (fitting.length > 0 ? fitting : question.expected)
    .map((expected) => against(expected, question, answer, manifest))
    .reduce((nearest, next) => (next.length < nearest.length ? next : nearest));
}
