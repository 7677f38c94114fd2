/** Moves what release 0.1.0 stored, in a database named after the address, into an encrypted one. */

import { deleteDB, openDB } from 'idb';
import { dropDeletedRecords, isCompactionDue } from './compaction.ts';
import { databasesAfter } from './database.ts';
import { enrolmentRecords, heldRecords, NAMES, settingRecords } from './record-layout.ts';
import { openStored } from './stored-accounts.ts';

const PREFIX = 'sotto:';
/** One more than that release's. Its tabs then let go, and cannot write what would be left behind. */
const VERSION = 2;

/** A move that is cut short is made again, or finished, by the next page. */
export const moveEarlierStores = (): Promise<void> =>
  navigator.locks.request('sotto earlier stores', async () => {
    if (isCompactionDue()) await dropDeletedRecords();
    for (const address of await databasesAfter(PREFIX)) {
      const values = await read(address);
      if (values) (await openStored(address, { fill: (records) => records.write(values) })).close();
      await erase(address);
    }
  });

export async function eraseEarlierStores(): Promise<void> {
  for (const address of await databasesAfter(PREFIX)) await erase(address);
}

async function erase(address: string): Promise<void> {
  await deleteDB(PREFIX + address);
  await dropDeletedRecords();
}

async function read(address: string): Promise<Record<string, unknown> | undefined> {
  const db = await openDB(PREFIX + address, VERSION);
  try {
    const enrolment = db.objectStoreNames.contains('device') && (await db.get('device', 'enrolment'));
    if (!enrolment) return undefined;
    return {
      ...(await enrolmentRecords(enrolment)),
      ...settingRecords(Object.assign({}, ...(await db.getAll('settings')))),
      ...heldRecords(await db.getAll('vault', IDBKeyRange.bound('held ', 'held ~'))),
      [NAMES.blob]: await db.get('vault', 'blob'),
    };
  } finally {
    db.close();
  }
}
