import { execFileSync, spawnSync } from 'node:child_process';
import { cp, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ApiError } from '../../shared/api/home.ts';
import { Domain, expect, requirePeer, test } from '../support/index.ts';
import { crashRepeatedly } from './crashes.ts';
import { Sender } from './sender.ts';
import { Writer } from './writer.ts';

const DISK_BYTES = 16 << 20;

test('kills during writes lose nothing that was acknowledged', ({ workspace }) =>
  crashRepeatedly(workspace, 2));

test('a full disk gives a clear error and loses nothing, and the server recovers', async ({ workspace }) => {
  const domain = await Domain.init(workspace, 'minitrue.test');
  const aside = await workspace.folder();
  await cp(domain.data, aside, { recursive: true });
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_BYTES}`, 'tmpfs', domain.data]);
  requirePeer(mounted.status === 0, 'mounting a small disk needs root');
  workspace.defer(() => execFileSync('umount', ['--lazy', domain.data]));
  await cp(aside, domain.data, { recursive: true });
  await domain.start();
  const writer = await Writer.join(domain, 'smith');
  await writer.write();
  const sender = new Sender(domain, writer.device);
  const refusalOf = async (response: Response) => [
    response.status,
    ((await response.json()) as ApiError).error,
  ];
  // Files would take the room that sign-ins need.
  expect(await refusalOf(await sender.write())).toEqual([507, 'no_room_for_files']);
  const texter = new Sender(domain, writer.device, 0);
  await texter.write();

  // Emptied later, the write-ahead log would make room.
  await expect.poll(async () => (await stat(join(domain.data, 'sotto.db-wal'))).size).toBe(0);
  const ballast = join(domain.data, 'ballast');
  await expect(writeFile(ballast, Buffer.alloc(DISK_BYTES))).rejects.toMatchObject({ code: 'ENOSPC' });
  const refused = await writer.write();
  expect([refused.status, await refused.json()]).toMatchObject([503, { error: 'unavailable' }]);
  expect(await refusalOf(await texter.write())).toEqual([507, 'no_room']);
  await expect.poll(() => domain.logs).toContain('"code":"disk_full"');
  await expect(domain.run('user', 'add', 'julia')).rejects.toThrow(
    /sotto: The disk that holds .* is full\. Free some space/,
  );
  // Calls write nothing, so the server stays in service.
  expect((await fetch(`${domain.url}/healthz`)).status).toBe(200);
  await writer.expectNothingLost();
  expect(writer.revision).toBe(1);

  await rm(ballast);
  expect([(await writer.write()).status, (await texter.write()).status]).toEqual([204, 200]);
  await writer.expectNothingLost();
  expect((await domain.addUser('julia')).address).toBe('julia@minitrue.test');
});
