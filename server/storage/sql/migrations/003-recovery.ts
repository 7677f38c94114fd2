import type { Migration } from 'kysely';

/** The columns are the vault's, so that a reset ends the recovery code with it. */
export const recovery: Migration = {
  async up({ schema }) {
    await schema.alterTable('vaults').addColumn('recovery_hash', 'text').execute();
    await schema.alterTable('vaults').addColumn('sealed_key', 'text').execute();
  },
};
