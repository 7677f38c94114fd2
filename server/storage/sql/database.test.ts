import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { openDatabase } from './database.ts';

test("a newer release's database is refused, and left as it is", async () => {
  const { folder } = await sampleFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, 'sotto.db');
  new Sqlite(file)
    .exec("insert into kysely_migration values ('999-future', '2099-01-01T00:00:00.000Z')")
    .close();
  const before = await readFile(file);
  await expect(openDatabase(folder)).rejects.toThrow('newer release. Upgrade Sotto.');
  expect((await readFile(file)).equals(before)).toBe(true);
});
