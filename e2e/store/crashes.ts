import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Domain, expect, sottoDaemon, type Workspace } from '../support/index.ts';
import { Sender } from './sender.ts';
import { Writer } from './writer.ts';

const WRITERS = ['smith', 'julia', 'syme'];
/** More than fill the WAL, so that some kills fall into a checkpoint. */
const MOST_WRITES = 60;

/** Kills the server in the midst of writes, and checks after each start that nothing acknowledged is lost. */
export async function crashRepeatedly(workspace: Workspace, times: number): Promise<void> {
  const domain = await Domain.init(workspace, 'minitrue.test');
  await domain.configureRelay('embedded = false');
  async function start() {
    const server = sottoDaemon(['serve', '--data', domain.data]);
    workspace.defer(() => server.stop());
    await server.ready(() => server.stdout);
    return server;
  }
  let server = await start();
  const writers = await Promise.all(WRITERS.map((user) => Writer.join(domain, user)));
  for (const writer of writers) await writer.write();
  const senders = writers.map(({ device }) => new Sender(domain, device));

  for (let crash = 0; crash < times; crash++) {
    let left = randomInt(1, MOST_WRITES);
    let killed: Promise<void> | undefined;
    async function keepWriting(writer: Writer | Sender): Promise<void> {
      for (let count = 0; count < 10 * MOST_WRITES; count++) {
        const response = await writer.write().catch((error) => (killed ? undefined : Promise.reject(error)));
        if (!response) return;
        expect(response.ok).toBe(true);
        if (--left === 0) killed = server.kill();
      }
    }
    await Promise.all([...writers, ...senders].map(keepWriting));
    await killed;
    server = await start();
    for (const writer of [...writers, ...senders]) await writer.expectNothingLost();
  }
  for (const sender of senders) await sender.expectNothingLost({ all: true });

  await server.stop();
  const sqlite = new Sqlite(join(domain.data, 'sotto.db'));
  workspace.defer(() => sqlite.close());
  expect(sqlite.pragma('integrity_check', { simple: true })).toBe('ok');
  const writes = writers.reduce((sum, { revision }) => sum + revision, 0);
  const messages = senders.flatMap(({ acknowledged }) => acknowledged).length;
  console.log(`${times} kills among ${writes} vaults and ${messages} messages lost none`);
}
