import Sqlite from 'better-sqlite3';
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  type TransactionSettings,
} from 'kysely';
import { LRUCache } from 'lru-cache';
import { STORE_LIMITS } from '../../../shared/base/limits.ts';
import { OperatorError, StoreError } from '../../base/errors.ts';
import type { Database, Tables } from './schema.ts';

const RETRY_MS = 20;
const KEPT_STATEMENTS = 100;
/** SQLite's own wait for a lock stops the whole process, so it ends with the last of these. */
const PRAGMAS = [
  'synchronous = FULL',
  'foreign_keys = ON',
  'secure_delete = ON',
  'journal_mode = WAL',
  'busy_timeout = 0',
];

export const RESTORE =
  'Stop the server, move the data folder aside, and run "sotto restore" with your latest backup.';

export const damagedError = (name: string) =>
  new StoreError('database_damaged', `${name} is damaged. ${RESTORE}`);

const metDamage = new WeakSet<Database>();

/** Whether any statement so far has failed on a damaged page. */
export const hasMetDamage = (db: Database): boolean => metDamage.has(db);

/** SQLite can roll a schema change back, though Kysely assumes not. So a migration is all or nothing. */
class Adapter extends SqliteAdapter {
  override get supportsTransactionalDdl() {
    return true;
  }
}

class Driver extends SqliteDriver {
  readonly #sqlite: SqliteDatabase;
  #connection: DatabaseConnection | undefined;

  constructor(sqlite: SqliteDatabase) {
    super({ database: sqlite });
    this.#sqlite = sqlite;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    this.#connection ??= {
      executeQuery: (query) => this.#whenUnlocked(connection, query),
      streamQuery: (query, size) => connection.streamQuery(query, size),
    };
    return this.#connection;
  }

  /** A transaction waits for its turn at once. Otherwise one that read first would fail if another process wrote. */
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings) {
    const begin = settings?.accessMode === 'read only' ? 'begin' : 'begin immediate';
    await connection.executeQuery(CompiledQuery.raw(begin));
  }

  /** A write that meets another process's lock lets go of the one connection while it waits, so reads go on. */
  async #whenUnlocked<Row>(connection: DatabaseConnection, query: CompiledQuery): Promise<QueryResult<Row>> {
    const deadline = performance.now() + STORE_LIMITS.sqliteLockMs;
    for (;;) {
      try {
        return await connection.executeQuery(query);
      } catch (error) {
        const busy = error instanceof StoreError && error.code === 'database_busy';
        // A pragma needs the file to itself, which a running server never allows.
        const mayWait = busy && !this.#sqlite.inTransaction && !query.sql.startsWith('pragma');
        if (!mayWait || performance.now() >= deadline) throw error;
      }
      await super.releaseConnection();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      await super.acquireConnection();
    }
  }
}

class Dialect extends SqliteDialect {
  readonly #sqlite: SqliteDatabase;

  constructor(sqlite: SqliteDatabase) {
    super({ database: sqlite });
    this.#sqlite = sqlite;
  }

  override createAdapter() {
    return new Adapter();
  }

  override createDriver() {
    return new Driver(this.#sqlite);
  }
}

/** Opens a file that exists, or `:memory:`. `check` can refuse it before anything is written to it. */
export function connectSqlite(path: string, check?: (sqlite: Sqlite.Database) => void): Database {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = new Sqlite(path, { fileMustExist: true, timeout: STORE_LIMITS.sqliteLockMs });
    check?.(sqlite);
    for (const pragma of PRAGMAS) sqlite.pragma(pragma);
    const db: Database = new Kysely<Tables>({
      dialect: new Dialect(keepingStatements(sqlite, () => metDamage.add(db))),
    });
    return db;
  } catch (error) {
    sqlite?.close();
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    throw (
      faultOf(error, path) ??
      new OperatorError(
        `${path} does not open: ${error.message}. Check its owner, or restore it from a backup.`,
      )
    );
  }
}

/** Kysely prepares a statement for each query, which takes longer than running it. */
function keepingStatements(sqlite: Sqlite.Database, onDamage: () => void): SqliteDatabase {
  function explaining<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      const fault = faultOf(error, sqlite.name);
      if (fault?.code === 'database_damaged') onDamage();
      throw fault ?? error;
    }
  }
  const statements = new LRUCache<string, SqliteStatement>({
    max: KEPT_STATEMENTS,
    memoMethod(sql) {
      const statement = explaining(() => sqlite.prepare(sql));
      return {
        reader: statement.reader,
        all: (parameters) => explaining(() => statement.all(parameters)),
        run: (parameters) => explaining(() => statement.run(parameters)),
        iterate: (parameters) => statement.iterate(parameters),
      };
    },
  });
  return {
    prepare: (sql) => statements.memo(sql),
    close: () => sqlite.close(),
    // On a full disk SQLite rolls back by itself. Kysely must see that, or its own ROLLBACK's error hides the cause.
    get inTransaction() {
      return sqlite.inTransaction;
    },
  };
}

/** By the result codes of https://sqlite.org/rescode.html. A quota, or no room for the WAL's index, is an I/O error. */
function faultOf(error: unknown, path: string): StoreError | undefined {
  const code = error instanceof Sqlite.SqliteError ? error.code : '';
  if (code.startsWith('SQLITE_CORRUPT') || code === 'SQLITE_NOTADB') return damagedError(path);
  if (code === 'SQLITE_FULL') {
    return new StoreError(
      'disk_full',
      `The disk that holds ${path} is full. Free some space, and try again.`,
    );
  }
  if (code.startsWith('SQLITE_IOERR')) {
    return new StoreError(
      'disk_failed',
      `${path} cannot be used (${code}). Check its disk, which may be full.`,
    );
  }
  if (code.startsWith('SQLITE_BUSY')) {
    return new StoreError(
      'database_busy',
      `Another program keeps ${path} locked. Try again when it has ended.`,
    );
  }
}
