/**
 * The generations of a domain's rotating keys. They are kept in the database, so that all nodes share them. Each is
 * encrypted under a key from `keys.json`, so a dump of the database opens no pseudonym.
 */

import { hkdfSync } from 'node:crypto';
import { CompactEncrypt, compactDecrypt } from 'jose';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { OperatorError } from '../../base/errors.ts';
import type { Tables } from '../../storage/sql/schema.ts';
import { scrub } from '../../storage/sql/scrub.ts';
import type { DataFolder } from './data-folder.ts';
import { eraseGenerationInFile, KEYS_FILE, readGenerationInFile } from './keys-file.ts';
import { createRotatingKeys, type RotatingKeys, rotatingKeys } from './rotating-keys.ts';

/** For how long the domain's document promises that its keys will open pseudonyms. */
export const DOCUMENT_SECONDS = 86_400;
const SKEW_SECONDS = 3600;
/** A retired key works for as long as a document promised it, and an hour more for clocks that differ. */
export const OVERLAP_SECONDS = DOCUMENT_SECONDS + SKEW_SECONDS;
const WRAPPING = { alg: 'dir', enc: 'A256GCM', typ: 'sotto-keys-v1' };

export type Generation = Tables['key_generations'];

export function stateOf({ retired }: Generation): 'current' | 'overlapping' | 'retired' {
  if (retired === null) return 'current';
  return retired > now() - OVERLAP_SECONDS ? 'overlapping' : 'retired';
}

export class Generations {
  readonly #domain: DataFolder;
  readonly #wrappingKey: Uint8Array;

  constructor(domain: DataFolder) {
    this.#domain = domain;
    this.#wrappingKey = new Uint8Array(
      hkdfSync('sha256', domain.keys.masterSecret, '', 'sotto key wrap v1', 32),
    );
  }

  /** Those that open IDs, the current one first. */
  async inUse(): Promise<[Generation, ...Generation[]]> {
    const { db, folder } = this.#domain;
    const [current, ...retired] = await this.#newestFirst()
      .where((where) => where('retired', 'is', null).or('retired', '>', now() - OVERLAP_SECONDS))
      .execute();
    if (current) return [current, ...retired];
    const isInFile = await readGenerationInFile(folder);
    const secrets = isInFile ? null : await this.#wrap(await createRotatingKeys());
    await db
      .insertInto('key_generations')
      .values({ number: 0, secrets, created: now() })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return this.inUse();
  }

  /** With those that are kept only for call records. */
  async all(): Promise<Generation[]> {
    await this.inUse();
    return this.#newestFirst().execute();
  }

  async keysOf({ secrets }: Generation): Promise<RotatingKeys> {
    try {
      if (secrets === null) return rotatingKeys.parse(await readGenerationInFile(this.#domain.folder));
      const { plaintext } = await compactDecrypt(secrets, this.#wrappingKey);
      return rotatingKeys.parse(JSON.parse(Buffer.from(plaintext).toString()));
    } catch {
      throw new OperatorError(
        `${KEYS_FILE} does not belong to this database. Copy it from another node, or restore both from one backup.`,
      );
    }
  }

  /** Retires the current generation, unless it is younger than `age` seconds. Of nodes that do so at once, one succeeds. */
  async rotate(age?: number): Promise<boolean> {
    const [current, ...retired] = await this.inUse();
    if (age && now() - current.created < age) return false;
    if (retired.length + 1 >= ACCOUNT_LIMITS.keyGenerations) {
      throw new OperatorError(
        `${ACCOUNT_LIMITS.keyGenerations} generations of keys are in use. Rotate again tomorrow.`,
      );
    }
    const secrets = await this.#wrap(await createRotatingKeys(await this.keysOf(current)));
    return this.#domain.db.transaction().execute(async (db) => {
      const { numUpdatedRows } = await db
        .updateTable('key_generations')
        .set({ retired: now() })
        .where('number', '=', current.number)
        .where('retired', 'is', null)
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) return false;
      await db
        .insertInto('key_generations')
        .values({ number: current.number + 1, created: now(), secrets })
        .execute();
      return true;
    });
  }

  /** A clock that was ahead leaves dates in the future, which would put off rotation and erasure until then. */
  async redate(): Promise<void> {
    const limit = now() + SKEW_SECONDS;
    const generations = await this.#newestFirst().execute();
    for (const column of ['created', 'retired'] as const) {
      if (!generations.some((generation) => (generation[column] ?? 0) > limit)) continue;
      await this.#domain.db
        .updateTable('key_generations')
        .set(column, now())
        .where(column, '>', limit)
        .execute();
    }
  }

  /** Erases the generations whose overlap has ended by `date` and that no call record needs. Gives how many. */
  async eraseRetired(date = now()): Promise<number> {
    const { db, folder } = this.#domain;
    // This throws if keys.json belongs to another database. Nothing may then be erased from either.
    await this.keysOf((await this.inUse())[0]);
    const { numDeletedRows } = await db
      .deleteFrom('key_generations')
      .where('retired', '<=', date - OVERLAP_SECONDS)
      .where(({ not, exists, selectFrom }) =>
        not(exists(selectFrom('call_records').select('id').whereRef('generation', '=', 'number'))),
      )
      .executeTakeFirstOrThrow();
    if (numDeletedRows) await scrub(db);
    // Each node has its own copy of the file, whichever node deleted the row.
    if (!(await this.#newestFirst().where('number', '=', 0).executeTakeFirst()))
      await eraseGenerationInFile(folder);
    return Number(numDeletedRows);
  }

  #newestFirst() {
    return this.#domain.db.selectFrom('key_generations').selectAll().orderBy('number', 'desc');
  }

  #wrap(keys: RotatingKeys): Promise<string> {
    return new CompactEncrypt(Buffer.from(JSON.stringify(keys)))
      .setProtectedHeader(WRAPPING)
      .encrypt(this.#wrappingKey);
  }
}
