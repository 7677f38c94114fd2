/**
 * Small JSON files in the origin private file system. A browser really unlinks one that is removed, whereas a record
 * that is deleted from IndexedDB or web storage stays in a log.
 */

import { utf8 } from '../../../shared/base/bytes.ts';
import { LOCK_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';

const FOLDER = 'keys';

function unlessMissing(error: Error): undefined {
  if (error.name !== 'NotFoundError') throw error;
}

const folder = async () => (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER);

/** Some private windows have no such file system. Ask before an invitation is used up or a device is added. */
export async function requireKeyFiles(): Promise<void> {
  try {
    await navigator.storage.getDirectory();
  } catch (cause) {
    throw new Failure('cannot_keep', { cause });
  }
}

export async function readKeyFile<T>(name: string): Promise<T | undefined> {
  const read = async () => (await (await (await folder()).getFileHandle(name)).getFile()).text();
  const json = await read().catch(unlessMissing);
  // A tab that was closed between making a file and writing it leaves an empty one.
  return json ? JSON.parse(json) : undefined;
}

/** Every file has the same size, so that one write replaces all that was in it. */
export async function writeKeyFile(name: string, value: object): Promise<void> {
  const bytes = new Uint8Array(LOCK_LIMITS.keyFileBytes).fill(0x20);
  bytes.set(utf8(JSON.stringify(value)));
  const worker = new Worker(new URL('./key-file-worker.ts', import.meta.url), { type: 'module' });
  await new Promise<void>((resolve, reject) => {
    worker.onmessage = ({ data }) => (data ? resolve() : reject(new Failure('storage_unavailable')));
    worker.onerror = () => reject(new Failure('server_unreachable'));
    worker.postMessage({ folder: FOLDER, name, bytes });
  }).finally(() => worker.terminate());
}

export const removeKeyFile = (name: string): Promise<void> =>
  folder()
    .then((parent) => parent.removeEntry(name))
    .catch(unlessMissing);

export const removeKeyFiles = async (): Promise<void> =>
  (await navigator.storage.getDirectory()).removeEntry(FOLDER, { recursive: true }).catch(unlessMissing);
