/**
 * Nothing here depends on a session: no start-up parameter, no lasting setting or lock, and no named statement. So
 * a pooler such as PgBouncer may give each transaction to another connection.
 */

import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  PostgresAdapter,
  PostgresDialect,
  type PostgresDialectConfig,
  PostgresDriver,
  type PostgresPoolClient,
  type TransactionSettings,
} from 'kysely';
import pg from 'pg';
import { STORE_LIMITS } from '../../../shared/base/limits.ts';
import { StoreError } from '../../base/errors.ts';
import type { Database, Tables } from './schema.ts';

/** A node that freezes inside a transaction loses its turn after this long. */
const IDLE_TRANSACTION_MS = 5000;
/** The advisory lock that writers take turns with: "sott" in ASCII. */
const WRITERS_LOCK = 0x736f7474;

/**
 * PostgreSQL's manual, appendix A. Connection, authorization, no such database, resources, operator intervention,
 * system error; a standby, and a transaction that was left idle. Every other code is about the statement.
 */
const OUTAGE = /^(?:08|28|3D|53|57|58|25006|25P03)/;
const DISK_FULL = '53100';

/** Every whole number that is stored is a safe integer, and SQLite gives it as a number. */
const types = new pg.TypeOverrides();
for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);

/** The statements that begin a transaction, with its time-outs in milliseconds. 0 is none. */
function beginning(statementMs: number, idleMs: number) {
  const limits = (idle: number) =>
    `set local statement_timeout = ${statementMs}; set local idle_in_transaction_session_timeout = ${idle}`;
  return {
    plain: `begin; ${limits(idleMs)}`,
    snapshot: `begin isolation level repeatable read read only; ${limits(0)}`,
  };
}
type Begin = ReturnType<typeof beginning>;

/**
 * Transactions that write run one at a time, as in SQLite, so a limit that one has counted still holds when it
 * inserts. One that only reads sees a snapshot, and waits for nobody.
 */
class Driver extends PostgresDriver {
  readonly #begin: Begin;

  constructor(config: PostgresDialectConfig, begin: Begin) {
    super(config);
    this.#begin = begin;
  }

  override async beginTransaction(connection: DatabaseConnection, { accessMode }: TransactionSettings) {
    const { snapshot, plain } = this.#begin;
    const begin =
      accessMode === 'read only' ? snapshot : `${plain}; select pg_advisory_xact_lock(${WRITERS_LOCK})`;
    await connection.executeQuery(CompiledQuery.raw(begin));
  }
}

/** Kysely's lock for migrations belongs to a session. They run in one transaction, which has the writers' lock. */
class Adapter extends PostgresAdapter {
  override async acquireMigrationLock() {}
  override async releaseMigrationLock() {}
}

class Dialect extends PostgresDialect {
  readonly #driver: Driver;

  constructor(config: PostgresDialectConfig, begin: Begin) {
    super(config);
    this.#driver = new Driver(config, begin);
  }

  override createAdapter() {
    return new Adapter();
  }

  override createDriver() {
    return this.#driver;
  }
}

/** Connects when it is first asked, and again after every failure. With `subject`, statements have no deadline. */
export function connectPostgres(url: string, { subject = false } = {}): Database {
  const begin = subject ? beginning(0, 0) : beginning(STORE_LIMITS.postgresMs, IDLE_TRANSACTION_MS);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'sotto',
    types,
    max: STORE_LIMITS.postgresConnections,
    allowExitOnIdle: true,
    connectionTimeoutMillis: STORE_LIMITS.postgresMs,
    ...(!subject && { query_timeout: STORE_LIMITS.postgresMs }),
    pipeline: true,
  });
  // The pool drops a connection that breaks, and whoever was using it gets the error too.
  const ignore = () => {};
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

  // Kysely knows a connection by its client.
  const guarded = new WeakMap<pg.PoolClient, PostgresPoolClient>();
  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect().catch((error) => Promise.reject(outageOf(error)));
    const known = guarded.get(client) ?? guard(client, begin);
    guarded.set(client, known);
    return known;
  }
  return new Kysely<Tables>({ dialect: new Dialect({ pool: { connect, end: () => pool.end() } }, begin) });
}

/** After an outage a connection is closed, because its last statement may still be running. */
function guard(client: pg.PoolClient, begin: Begin): PostgresPoolClient {
  let outage: StoreError | undefined;

  /** A lone statement gets a transaction of its own, for the time-outs. The three parts take one round trip. */
  async function run(sql: string, parameters: unknown[]) {
    if (client.getTransactionStatus() !== 'I' || sql.startsWith('begin'))
      return client.query(sql, parameters);
    const parts = [client.query(begin.plain), client.query(sql, parameters), client.query('commit')];
    // The connection must not be used again before all three have ended.
    await Promise.allSettled(parts);
    return (await Promise.all(parts))[1];
  }

  async function query(sql: string, parameters: unknown[]) {
    if (outage) throw outage;
    try {
      return await run(sql, parameters.map(withoutNul));
    } catch (error) {
      if (error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? '')) throw error;
      outage = outageOf(error as Error);
      throw outage;
    }
  }
  const release = (discard?: boolean) =>
    client.release(outage ?? (discard || client.getTransactionStatus() !== 'I'));
  return { query, release } as unknown as PostgresPoolClient;
}

/** PostgreSQL refuses a text with U+0000, where a name that holds one should simply not be found. */
const withoutNul = (value: unknown) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value);

function outageOf({ code, message }: Error & { code?: string }): StoreError {
  return code === DISK_FULL
    ? new StoreError('disk_full', "PostgreSQL's disk is full. Free some space there, and try again.")
    : new StoreError(
        'postgres_unavailable',
        `PostgreSQL cannot be used (${message || code}). Start it, or correct cluster.postgres.`,
      );
}
