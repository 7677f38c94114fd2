/**
 * The accounts on this browser's disk, and the keys to them. Each account has a file with its address and the key
 * of its database. Those files are encrypted under the browser's key, which a lock encrypts in turn.
 */

import {
  type Bytes,
  base64url,
  fromBase64url,
  fromUtf8,
  randomBytes,
  utf8,
} from '../../../shared/base/bytes.ts';
import { decrypt, encrypt, importAesKey } from '../../../shared/base/cipher.ts';
import { KEY_LENGTH } from '../../../shared/base/layout.ts';
import { Failure } from '../../base/failure.ts';
import { dropDeletedRecords } from './compaction.ts';
import { Database, databaseIds, deleteDatabase, hasRecord } from './database.ts';
import { readKeyFile, removeKeyFile, removeKeyFiles, writeKeyFile } from './key-files.ts';
import { NAMES } from './record-layout.ts';

const BROWSER_FILE = 'browser';
const LOCK_DATA = utf8('sotto lock v1');
const accountDataOf = (id: string) => utf8(`sotto stored account v1\0${id}`);

/** What is needed to derive a lock's key again, and its time-out. None of it is secret. */
export interface Lock {
  salt: string;
  /** The passkey's credential ID. A lock without one takes a password. */
  passkey?: string;
  minutes: number;
}

/** With a lock, `key` is encrypted under the lock's key. */
interface BrowserFile {
  id: string;
  key: string;
  lock?: Lock;
}

export interface StoredAccount {
  id: string;
  address: string;
  /** Of its database. */
  key: string;
}

/** The browser's key, as this tab last had it. A lock that is set or closed later does not take it from memory. */
let known: { id: string; secret: Bytes } | undefined;

const inTurn = <T>(work: () => Promise<T>): Promise<T> => navigator.locks.request('sotto keys', work);

/** Asking for a file makes folders on disk, so a browser that has no database is not asked. */
async function browserFile(): Promise<BrowserFile | undefined> {
  if (!known && (await databaseIds()).length === 0) return undefined;
  const file = await readKeyFile<BrowserFile>(BROWSER_FILE);
  if (file && !file.lock) known = { id: file.id, secret: fromBase64url(file.key) };
  if (known?.id !== file?.id) known = undefined;
  return file;
}

function secret(): Bytes {
  if (!known) throw new Failure('locked');
  return known.secret;
}

async function list(): Promise<StoredAccount[]> {
  const key = (await browserFile()) && (await importAesKey(secret()));
  const accounts: StoredAccount[] = [];
  for (const id of await databaseIds()) {
    const file = key && (await readKeyFile<{ sealed: string }>(id));
    if (file)
      accounts.push({ ...JSON.parse(fromUtf8(await decrypt(key, file.sealed, accountDataOf(id)))), id });
    // A tab was closed while it added or erased this one. If that fails again, the next list has another try.
    else deleteDatabase(id).catch(() => {});
  }
  return accounts.sort((one, other) => (one.address < other.address ? -1 : 1));
}

/** The file comes last, so an account is listed only once `fill` is done. */
async function add(address: string, fill?: (records: Database) => Promise<void>): Promise<StoredAccount> {
  if (!(await browserFile())) {
    await removeKeyFiles();
    const fresh = { id: crypto.randomUUID(), secret: randomBytes(KEY_LENGTH) };
    await writeKeyFile(BROWSER_FILE, { id: fresh.id, key: base64url(fresh.secret) });
    known = fresh;
  }
  const { id, ...contents } = { id: crypto.randomUUID(), address, key: base64url(randomBytes(KEY_LENGTH)) };
  const records = await recordsOf({ id, ...contents });
  await Promise.resolve(fill?.(records)).finally(() => records.close());
  const sealed = await encrypt(
    await importAesKey(secret()),
    utf8(JSON.stringify(contents)),
    accountDataOf(id),
  );
  await writeKeyFile(id, { sealed });
  return { id, ...contents };
}

const find = async (address: string) => (await list()).find((account) => account.address === address);

const recordsOf = async ({ id, key }: StoredAccount, onLost?: () => void) =>
  Database.open(id, await importAesKey(fromBase64url(key)), onLost);

/** It rejects until this tab has opened the lock, if there is one. */
export const storedAccounts = (): Promise<StoredAccount[]> => inTurn(list);

/** Adds the account if it is missing, and only then calls `fill`. */
export const openStored = (
  address: string,
  { onLost, fill }: { onLost?(): void; fill?(records: Database): Promise<void> },
): Promise<Database> =>
  inTurn(async () => recordsOf((await find(address)) ?? (await add(address, fill)), onLost));

/** The key goes first. That needs no network and no free space, and leaves the rest unreadable. */
export const eraseStored = (address: string): Promise<void> =>
  erase(async () => {
    const account = await find(address);
    return account && { ids: [account.id], removeKeys: () => removeKeyFile(account.id) };
  });

/** Needs no key, so it is the way out of a lock that cannot be opened. */
export const eraseAllStored = (): Promise<void> =>
  erase(async () => ({ ids: await databaseIds(), removeKeys: removeKeyFiles }));

async function erase(choose: () => Promise<{ ids: string[]; removeKeys(): Promise<void> } | undefined>) {
  const { ids, oldKeys } = await inTurn(async () => {
    const { ids = [], removeKeys } = (await choose()) ?? {};
    await removeKeys?.();
    return {
      ids,
      oldKeys: await Promise.all(ids.map((id) => hasRecord(id, NAMES.oldKey).catch(() => true))),
    };
  });
  // A frozen tab can hold this up, so other work on the keys does not wait for it.
  await Promise.all(ids.map(deleteDatabase));
  if (oldKeys.includes(true)) await dropDeletedRecords();
}

/** The browser's key and its lock go with the last account. */
export const forgetUnusedKey = (): Promise<void> =>
  inTurn(async () => {
    if ((await list()).length === 0 && known) await removeKeyFiles();
  });

/** `id` changes when everything has been erased in between. */
export const readLock = (): Promise<{ id?: string; lock?: Lock; hasKey: boolean }> =>
  inTurn(async () => {
    const file = await browserFile();
    return { id: file?.id, lock: file?.lock, hasKey: known !== undefined };
  });

/** False if `lockKey` is not the lock's. */
export const openLock = (lockKey: CryptoKey): Promise<boolean> =>
  inTurn(async () => {
    const file = await browserFile();
    const opened = file?.lock && (await decrypt(lockKey, file.key, LOCK_DATA).catch(() => undefined));
    if (opened) known = { id: file.id, secret: opened };
    return Boolean(opened);
  });

const rewrite = (change: (file: BrowserFile, key: Bytes) => Promise<BrowserFile>): Promise<void> =>
  inTurn(async () => {
    const file = await browserFile();
    if (!file) throw new Failure('storage_unavailable');
    await writeKeyFile(BROWSER_FILE, await change(file, secret()));
  });

/** This overwrites the only clear copy of the browser's key, so it also covers all that was stored before. */
export const saveLock = (lock: Lock, lockKey: CryptoKey): Promise<void> =>
  rewrite(async ({ id }, key) => ({ id, lock, key: await encrypt(lockKey, key, LOCK_DATA) }));

export const saveLockMinutes = (minutes: number): Promise<void> =>
  rewrite(async (file) => ({ ...file, lock: file.lock && { ...file.lock, minutes } }));

export const removeLock = (): Promise<void> => rewrite(async ({ id }, key) => ({ id, key: base64url(key) }));
