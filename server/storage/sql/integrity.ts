/** Finds damage in SQLite's file, which otherwise shows only when somebody needs the page that has it. */
import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SqliteAdapter, sql } from 'kysely';
import { StoreError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Database } from './schema.ts';
import { damagedError, hasMetDamage } from './sqlite.ts';

const CHECK_MS = 60_000;
/** A large file is checked less often, so that the checks take at most a hundredth of the time. */
const PAUSE_PER_CHECK = 100;

/** Prints "ok", what is wrong, or an error's code. An empty file is not opened: SQLite would delete its log. */
const CHECK = `
  const [library, path] = process.argv.slice(1);
  try {
    if (require('node:fs').statSync(path).size === 0) console.log('empty');
    else console.log(new (require(library))(path, { readonly: true }).pragma('integrity_check(1)', { simple: true }));
  } catch (error) {
    console.log('failed', error.code);
  }`;

/** Any other failure, such as a lack of memory, says nothing about the file. */
const DAMAGE = /^(?!ok$|failed )|^failed (?:ENOENT|SQLITE_CORRUPT|SQLITE_NOTADB|SQLITE_IOERR_READ)/;

/** Reads every page and index, and holds the process up meanwhile. PostgreSQL gives a client no such check. */
export async function requireIntact(db: Database): Promise<void> {
  if (!(db.getExecutor().adapter instanceof SqliteAdapter)) return;
  const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(db);
  if (rows[0]?.integrity_check !== 'ok') throw damagedError('The database');
}

export async function isDamaged(db: Database): Promise<boolean> {
  try {
    await requireIntact(db);
    return false;
  } catch (error) {
    if (error instanceof StoreError && error.code === 'database_damaged') return true;
    throw error;
  }
}

/** Checks the file at once, and from then on in a process of its own, so that no call waits for a check. */
export async function watchIntegrity(db: Database, path: string, log: Log, everyMs = CHECK_MS) {
  const closed = new AbortController();
  const { signal } = closed;
  let found = await isDamaged(db);
  const damaged = () => found || hasMetDamage(db);

  async function watch(): Promise<void> {
    const args = ['--eval', CHECK, '--', createRequire(import.meta.url).resolve('better-sqlite3'), path];
    let pause = everyMs;
    // It rejects only to say that this is closed.
    while (!damaged() && (await sleep(pause, true, { signal }).catch(() => false))) {
      const began = performance.now();
      try {
        const { stdout } = await promisify(execFile)(process.execPath, args, { signal });
        found = DAMAGE.test(stdout.trim());
      } catch (err) {
        if (!signal.aborted) log.warn({ err }, 'The database could not be checked');
      }
      pause = Math.max(everyMs, PAUSE_PER_CHECK * (performance.now() - began));
    }
    if (damaged()) log.error('The database is damaged or deleted. "sotto doctor" says what to do.');
  }
  const watching = watch();

  return {
    damaged,
    close(): Promise<void> {
      closed.abort();
      return watching;
    },
  };
}
