import type { Migration } from 'kysely';

export interface OperatorTables {
  /** Devices whose calls every node must end. A row outlives its device, and names no user. */
  hang_ups: { device: string; time: number };
  /** SHA-256 of the admin page's token. There is one row, or none while the page is off. */
  admin_tokens: { slot: number; hash: string };
  key_generations: {
    number: number;
    created: number;
    /** When the next one took its place. */
    retired: number | null;
    /** A JWE under a key from `keys.json`. Null if that file is of version 1, and holds this generation itself. */
    secrets: string | null;
  };
  call_records: {
    id: string;
    started: number;
    /** How long it was connected. Null if it never was. */
    seconds: number | null;
    status: number;
    mode: string;
    provenance: string;
    /** The pseudonym and domain that travelled, or the domain alone where the ID was clear. */
    caller: string;
    callee: string;
    /** This domain's own users, sealed anew to the `ecies` key of `generation`. */
    sealed_caller: string | null;
    sealed_callee: string | null;
    generation: number;
    expires: number;
  };
  /** `time` is in Unix milliseconds. */
  audit: {
    id: string;
    time: number;
    action: string;
    operator: string;
    reason: string;
    record: string | null;
  };
}

export const operators: Migration = {
  async up({ schema }) {
    await schema
      .alterTable('accounts')
      .addColumn('disabled', 'integer', (column) => column.notNull().defaultTo(0))
      .execute();
    await schema
      .createTable('hang_ups')
      .addColumn('device', 'text', (column) => column.primaryKey())
      .addColumn('time', 'bigint', (column) => column.notNull())
      .execute();
    await schema
      .createTable('admin_tokens')
      .addColumn('slot', 'integer', (column) => column.primaryKey())
      .addColumn('hash', 'text', (column) => column.notNull())
      .execute();
    await schema
      .createTable('key_generations')
      .addColumn('number', 'integer', (column) => column.primaryKey())
      .addColumn('created', 'bigint', (column) => column.notNull())
      .addColumn('retired', 'bigint')
      .addColumn('secrets', 'text')
      .execute();
    await schema
      .createTable('call_records')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('started', 'bigint', (column) => column.notNull())
      .addColumn('seconds', 'integer')
      .addColumn('status', 'integer', (column) => column.notNull())
      .addColumn('mode', 'text', (column) => column.notNull())
      .addColumn('provenance', 'text', (column) => column.notNull())
      .addColumn('caller', 'text', (column) => column.notNull())
      .addColumn('callee', 'text', (column) => column.notNull())
      .addColumn('sealed_caller', 'text')
      .addColumn('sealed_callee', 'text')
      .addColumn('generation', 'integer', (column) => column.notNull())
      .addColumn('expires', 'bigint', (column) => column.notNull())
      .execute();
    for (const column of ['started', 'generation', 'expires']) {
      await schema.createIndex(`call_records_by_${column}`).on('call_records').column(column).execute();
    }
    await schema
      .createTable('audit')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('time', 'bigint', (column) => column.notNull())
      .addColumn('action', 'text', (column) => column.notNull())
      .addColumn('operator', 'text', (column) => column.notNull())
      .addColumn('reason', 'text', (column) => column.notNull())
      .addColumn('record', 'text')
      .execute();
  },
};
