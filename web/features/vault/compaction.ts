/**
 * Makes Chromium drop deleted IndexedDB records from its LevelDB files. No standard promises that, so only what
 * release 0.1.0 stored in the clear relies on it.
 */

import { deleteDB, openDB } from 'idb';
import { LOCK_LIMITS } from '../../../shared/base/limits.ts';
import { databaseName } from './database.ts';

/** It is there while a compaction runs, so that the next page repeats one that was cut short. */
const DUE = 'sotto:compaction';

const unusedName = () => databaseName(crypto.randomUUID());

/** Deleting a database merges the newest files, and removes those that an earlier merge has replaced. */
async function mergeNewest(): Promise<void> {
  const name = unusedName();
  (await openDB(name)).close();
  await deleteDB(name);
}

/** Looks for a database that is in no file, and makes none. */
const miss = () =>
  new Promise((resolve) => {
    const request = indexedDB.open(unusedName());
    request.onupgradeneeded = () => request.transaction?.abort();
    request.onerror = (event) => resolve(event.preventDefault());
  });

/** It takes about a second. If it fails, as on a full disk, what was deleted stays deleted. */
export async function dropDeletedRecords(): Promise<void> {
  const compact = async () => {
    localStorage.setItem(DUE, '');
    await mergeNewest();
    // LevelDB merges a file into the older ones once a hundred lookups have had to pass it by.
    await Promise.all(Array.from({ length: LOCK_LIMITS.compactionLookups }, miss));
    await mergeNewest();
    await mergeNewest();
    localStorage.removeItem(DUE);
  };
  await compact().catch(() => {});
}

export const isCompactionDue = (): boolean => localStorage.getItem(DUE) !== null;
