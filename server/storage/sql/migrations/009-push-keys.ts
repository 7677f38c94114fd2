import type { Migration } from 'kysely';

export const pushKeys: Migration = {
  async up({ schema }) {
    await schema.alterTable('push_subscriptions').addColumn('p256dh', 'text').execute();
    await schema.alterTable('push_subscriptions').addColumn('auth', 'text').execute();
  },
};
