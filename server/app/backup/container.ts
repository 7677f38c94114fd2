/** What is inside a backup's encryption: a line with its version, a body, and the SHA-256 of both. */
import { createHash } from 'node:crypto';
import { OperatorError } from '../../base/errors.ts';

export const NAME = 'sotto backup v';
const headOf = (version: number) => Buffer.from(`${NAME}${version}\n`);
const HEAD_LENGTH = headOf(1).length;
const DIGEST_LENGTH = 32;

export type Chunks = AsyncIterable<Uint8Array>;

export const damaged = (file: string): OperatorError =>
  new OperatorError(`${file} is damaged or cut short, so nothing was restored. Use another copy of it.`);

export const foreign = (file: string): OperatorError =>
  new OperatorError(`${file} is not a backup. Give a file from "sotto backup".`);

export const newer = (file: string): OperatorError =>
  new OperatorError(`${file} is a backup from a newer release. Upgrade Sotto.`);

export async function* pack(body: Chunks | Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const digest = createHash('sha256').update(headOf(2));
  yield headOf(2);
  for await (const chunk of body) {
    digest.update(chunk);
    yield chunk;
  }
  yield digest.digest();
}

/** The body ends without an error only if every byte is as it was written. Errors call it `file`. */
export async function unpack(content: Chunks, file: string): Promise<{ version: 1 | 2; body: Chunks }> {
  const chunks = content[Symbol.asyncIterator]();
  let held = Buffer.alloc(0);
  async function readMore(): Promise<boolean> {
    const { done, value } = await chunks.next();
    if (!done) held = Buffer.concat([held, value]);
    return !done;
  }

  while (held.length < HEAD_LENGTH && (await readMore()));
  const head = held.subarray(0, HEAD_LENGTH);
  if (!head.toString().startsWith(NAME)) throw foreign(file);
  const version = ([1, 2] as const).find((known) => head.equals(headOf(known)));
  if (!version) throw head.length < HEAD_LENGTH ? damaged(file) : newer(file);
  held = held.subarray(HEAD_LENGTH);

  async function* body() {
    const digest = createHash('sha256').update(head);
    do {
      const chunk = held.subarray(0, -DIGEST_LENGTH);
      held = held.subarray(chunk.length);
      digest.update(chunk);
      if (chunk.length > 0) yield chunk;
    } while (await readMore());
    if (!digest.digest().equals(held)) throw damaged(file);
  }
  return { version, body: body() };
}
