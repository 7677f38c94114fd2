/** `sotto verify`: compares the client that a site serves with this release's. */
import { readFile } from 'node:fs/promises';
import { MANIFEST_FILE, type Manifest } from '../../../shared/api/client.ts';
import { VERIFY_LIMITS } from '../../../shared/base/limits.ts';
import { builtPath } from '../../base/built-files.ts';
import { OperatorError } from '../../base/errors.ts';
import { compare, type Mismatch, printable } from './compare.ts';
import { connectTo } from './download.ts';
import { type Question, questionsFor } from './questions.ts';

export interface Difference extends Mismatch {
  path: string;
  /** One request that showed it. */
  askedAs: string;
}

const TOO_LARGE = 'a body that is too large';
const FAILURES: Record<string, string> = {
  too_large: TOO_LARGE,
  ERR_BUFFER_TOO_LARGE: TOO_LARGE,
  HPE_HEADER_OVERFLOW: 'headers that are too large',
  too_slow: 'no whole answer in time',
  no_zstd: 'a body in zstd, which takes Node 22.15 or later to check',
  unknown_coding: 'a body in an unknown coding',
  trailing_bytes: 'bytes after the end of a compressed body',
  interim_answer: 'an interim answer, such as early hints',
};

/** By its code alone, because a message can repeat what the site has sent. */
const failureOf = ({ code = 'unknown' }: NodeJS.ErrnoException) =>
  FAILURES[code] ?? `the error ${printable(code)}`;

export const readManifest = async (): Promise<Manifest> =>
  JSON.parse(await readFile(builtPath(MANIFEST_FILE), 'utf8')).manifest;

function unreachable(site: URL, error: NodeJS.ErrnoException): OperatorError {
  const remedy = /CERT|UNABLE_TO_VERIFY/.test(error.code ?? '')
    ? 'A browser would refuse its certificate. For a private CA, give --ca.'
    : 'Check the address and your network.';
  return new OperatorError(`${site.origin} could not be checked: it gave ${failureOf(error)}. ${remedy}`);
}

/** Rejects if the site cannot be reached, or takes too long. */
export async function verifySite(site: URL, manifest: Manifest, ca?: string) {
  const questions = questionsFor(manifest, site.pathname);
  const deadline = performance.now() + VERIFY_LIMITS.totalMs;
  const differences = new Map<string, Difference>();
  const { download, close } = connectTo(site, ca);
  let requests = 0;

  async function check(question: Question, isFirst = false): Promise<void> {
    const { path, browser, headers } = question;
    requests++;
    const mismatches = await download(path, headers).then(
      (answer) => compare(question, answer, manifest),
      (error) => {
        if (isFirst) throw unreachable(site, error);
        return [{ part: 'answer', expected: 'a whole answer', found: failureOf(error) }];
      },
    );
    const askedAs = `${browser.name} (${browser.codings}; ${headers['accept-language']})`;
    for (const mismatch of mismatches) {
      const key = `${path} ${mismatch.part}`;
      if (!differences.has(key) && differences.size < VERIFY_LIMITS.differences)
        differences.set(key, { path, ...mismatch, askedAs });
    }
  }

  async function checkRest(): Promise<void> {
    while (requests < questions.length && differences.size < VERIFY_LIMITS.differences) {
      if (performance.now() > deadline) return;
      await check(questions[requests] as Question);
    }
  }

  try {
    await check(questions[0] as Question, true);
    await Promise.all(Array.from({ length: VERIFY_LIMITS.connections }, checkRest));
  } finally {
    close();
  }
  const isComplete = requests === questions.length;
  if (!isComplete && differences.size === 0)
    throw new OperatorError(`${site.origin} answers too slowly to be checked. Try from a faster network.`);
  const sorted = [...differences.keys()].sort().map((key) => differences.get(key) as Difference);
  return { requests, complete: isComplete, differences: sorted };
}
