import type { Config } from '../../base/config/config.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Keys } from './keys-file.ts';

/** A domain's data folder, with its configuration and keys read and its database open. */
export interface DataFolder {
  folder: string;
  config: Config;
  keys: Keys;
  db: Database;
}
