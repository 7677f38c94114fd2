/** The built commands, with output that cannot be written and signals that come halfway. */
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, readdirSync, writeSync } from 'node:fs';
import { appendFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { MAIN } from '../support/daemon.ts';
import { Domain, expect, sotto, test, type Workspace } from '../support/index.ts';

test.skip(!existsSync('/dev/full'), 'needs /dev/full, which Linux has');

const LONG = { tag: '@long' };

function start(
  workspace: Workspace,
  args: string[],
  stdout: number | 'ignore',
  stderr: number | 'pipe' = 'pipe',
) {
  const child = spawn(process.execPath, [MAIN, ...args], { stdio: ['ignore', stdout, stderr] });
  workspace.defer(() => child.kill('SIGKILL'));
  return child;
}

async function outcomeOf(child: ChildProcess) {
  const [[code, signal], stderr] = await Promise.all([
    once(child, 'exit'),
    child.stderr && text(child.stderr),
  ]);
  return { code, signal, stderr };
}

function fullDisk(workspace: Workspace): number {
  const fd = openSync('/dev/full', 'w');
  workspace.defer(() => closeSync(fd));
  return fd;
}

/** A pipe that is full, and whose reader never reads. */
async function fullPipe(workspace: Workspace): Promise<number> {
  const path = join(await workspace.folder(), 'pipe');
  execFileSync('mkfifo', [path]);
  const filler = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  expect(() => {
    for (let page = 0; page < 4096; page++) writeSync(filler, Buffer.alloc(4096));
  }).toThrow('EAGAIN');
  const fd = openSync(path, 'w');
  workspace.defer(() => [filler, fd].map((one) => closeSync(one)));
  return fd;
}

function inDatabase<T>({ data }: Domain, work: (sqlite: Sqlite.Database) => T): T {
  const sqlite = new Sqlite(join(data, 'sotto.db'));
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

const rowsOf = (domain: Domain) =>
  inDatabase(domain, (sqlite) =>
    ['accounts', 'invitations', 'devices', 'admin_tokens', 'relays'].map((table) =>
      sqlite.prepare(`select * from ${table}`).all(),
    ),
  );

async function expectNothingMade(workspace: Workspace, domain: Domain, commands: string[][]): Promise<void> {
  const before = rowsOf(domain);
  for (const args of commands) {
    const outcome = await outcomeOf(start(workspace, [...args, '--data', domain.data], fullDisk(workspace)));
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringMatching(/^sotto: .*ENOSPC.*\n$/) });
    expect(rowsOf(domain)).toEqual(before);
  }
}

async function sheetOf(workspace: Workspace): Promise<string> {
  const sheet = join(await workspace.folder(), 'staff.csv');
  await writeFile(sheet, 'user\njulia\nsyme\n');
  return sheet;
}

test('a secret that cannot be printed fails its command, which makes nothing', async ({ workspace }) => {
  const domain = await Domain.init(workspace, 'minitrue.test');
  await domain.addUser('smith');
  const sheet = await sheetOf(workspace);
  await expectNothingMade(workspace, domain, [
    ['user', 'import', sheet, '--out', `${sheet}.out`],
    ['device', 'add', 'smith'],
  ]);
  expect(existsSync(`${sheet}.out`)).toBe(false);
});

test(
  'so does every other output, and an import that is stopped while it prints',
  LONG,
  async ({ workspace }) => {
    const domain = await Domain.init(workspace, 'minitrue.test');
    await expectNothingMade(workspace, domain, [['admin', 'token']]);
    await domain.run('admin', 'token');
    await expectNothingMade(workspace, domain, [
      ['user', 'add', 'smith'],
      ['admin', 'token'],
      ['relay', 'add', 'paris', '--address', '127.0.0.2'],
      ['user', 'list'],
    ]);

    const args = ['user', 'import', await sheetOf(workspace), '--data', domain.data];
    const child = start(workspace, args, await fullPipe(workspace));
    await expect.poll(() => rowsOf(domain)[0]).toHaveLength(2);
    child.kill('SIGINT');
    expect(await outcomeOf(child)).toMatchObject({
      signal: 'SIGINT',
      stderr: expect.stringContaining('Nobody'),
    });
    expect(await domain.run('user', 'list')).toEqual([]);

    await domain.addUser('smith');
    const reset = start(workspace, ['user', 'reset', 'smith', '--data', domain.data], fullDisk(workspace));
    expect(await outcomeOf(reset)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('another reset'),
    });
  },
);

for (const [name, open, details] of [
  ['a full disk', fullDisk, {}],
  ['a pipe that nobody reads', fullPipe, LONG],
] as const) {
  test(`a server whose output goes to ${name} serves, and stops`, details, async ({ workspace }) => {
    const domain = await Domain.init(workspace, 'minitrue.test');
    // It then logs a warning as it starts.
    await domain.configureRelay('embedded = false');
    await appendFile(join(domain.data, 'sotto.toml'), '\n[tls]\nkey_type = "ecdsa"\n');
    const output = await open(workspace);
    const server = start(workspace, ['serve', '--data', domain.data], output, output);
    const health = () => fetch(`${domain.url}/healthz`).then(({ status }) => status, String);
    await expect.poll(health, { timeout: 30_000 }).toBe(200);
    server.kill('SIGTERM');
    expect(await outcomeOf(server)).toMatchObject({ code: 0 });
  });
}

/** Large enough that a copy can be caught halfway. */
async function largeDomain(workspace: Workspace): Promise<Domain> {
  const domain = await Domain.init(workspace, 'minitrue.test');
  inDatabase(domain, (sqlite) =>
    sqlite.exec(`with recursive numbers (n) as (select 1 union all select n + 1 from numbers limit 100000)
      insert into accounts (user) select 'user' || n from numbers`),
  );
  return domain;
}

/** Sends the signal once the command has begun to write into `folder`, and expects it to leave nothing there. */
async function expectNoTrace(workspace: Workspace, args: string[], folder: string, signal: NodeJS.Signals) {
  const child = start(workspace, args, 'ignore');
  const outcome = outcomeOf(child);
  const entries = () => readdirSync(folder, { recursive: true });
  while (child.exitCode === null && entries().length < 2) await sleep(2);
  child.kill(signal);
  expect(await outcome).toMatchObject({ signal });
  if (signal === 'SIGKILL') await expect.poll(() => readdirSync(folder)).toEqual([]);
  else expect(entries()).toEqual([]);
}

for (const [signal, details] of [
  ['SIGTERM', {}],
  ['SIGKILL', {}],
  ['SIGINT', LONG],
  ['SIGHUP', LONG],
] as const) {
  test(`a backup that gets ${signal} leaves no keys behind`, details, async ({ workspace }) => {
    const [domain, folder] = [await largeDomain(workspace), await workspace.folder()];
    await domain.setUpBackups(workspace);
    await expectNoTrace(workspace, ['backup', join(folder, 'backup'), '--data', domain.data], folder, signal);
  });

  test(`a restore that gets ${signal} leaves no keys behind`, LONG, async ({ workspace }) => {
    const [domain, folder] = [await largeDomain(workspace), await workspace.folder()];
    const file = join(await workspace.folder(), 'backup');
    const restore = ['restore', file, ...(await domain.setUpBackups(workspace)), '--data', folder];
    await domain.run('backup', file);
    await expectNoTrace(workspace, restore, folder, signal);
    await sotto(...restore);
  });
}
