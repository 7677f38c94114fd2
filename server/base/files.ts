/** Reading the files that an operator names. None is read beyond its limit, so a wrong path costs no memory. */

import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { FILE_LIMITS } from '../../shared/base/limits.ts';
import { OperatorError } from './errors.ts';

/** Gives one byte more than `most` if the file is longer. It may be a pipe or a device, which has no size. */
export const readUpTo = (path: string, most: number): Promise<Buffer> =>
  buffer(createReadStream(path, { end: most })).catch((error) => {
    throw error.code === 'EISDIR' ? new OperatorError(`${path} is a folder. Give a file.`) : error;
  });

/** UTF-8, with or without a byte-order mark. */
export async function readText(path: string): Promise<string> {
  const bytes = await readUpTo(path, FILE_LIMITS.textBytes);
  if (bytes.length > FILE_LIMITS.textBytes) {
    throw new OperatorError(
      `${path} is larger than ${FILE_LIMITS.textBytes / 2 ** 20} MiB. Check that it is the right file.`,
    );
  }
  return new TextDecoder().decode(bytes);
}
