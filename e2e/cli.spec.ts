import { once } from 'node:events';
import { appendFile, readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Domain, expect, type Invitation, Person, sotto, sottoDaemon, test } from './support/index.ts';

async function expectOneLine(run: Promise<unknown>, cause: string | RegExp): Promise<void> {
  const failure = await run.then(
    () => undefined,
    (error) => error,
  );
  expect(failure).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/^sotto: .*\n$/) });
  expect(failure.stderr).toMatch(cause);
}

test('start makes a domain, and prints each invitation for as long as it is unused', async ({
  workspace,
  page,
}) => {
  const args = [
    'start',
    '--data',
    await workspace.folder(),
    '--port-base',
    String(await workspace.portBase()),
  ];
  async function start() {
    const server = sottoDaemon(args);
    workspace.defer(() => server.stop());
    const { users } = await server.ready<{ users: Invitation[] }>(() => JSON.parse(server.stdout));
    return { server, users };
  }

  const first = await start();
  expect(first.users.map(({ address }) => address)).toEqual(['alice@localhost', 'bob@localhost']);
  await Person.join(page, first.users[0] as Invitation);
  await first.server.stop();
  expect((await start()).users).toEqual(first.users.slice(1));
});

test('users and devices are managed by name, as people type it', async ({ workspace }) => {
  const domain = await Domain.init(workspace, 'minitrue.test');
  const invitation = await domain.run<Invitation>('user', 'add', ' Smith@Minitrue.test');
  expect(invitation.address).toBe('smith@minitrue.test');
  expect(await domain.run('user', 'reset', 'smith')).not.toEqual(invitation);
  expect(await domain.run('device', 'add', 'SMITH')).toMatchObject({
    username: 'smith',
    realm: 'minitrue.test',
  });
  expect(await domain.run('user', 'list')).toEqual([
    { address: invitation.address, state: 'invited', devices: 1 },
  ]);
  const [device] = await domain.run<[{ id: string }]>('device', 'list', 'smith');
  await domain.run('device', 'remove', device.id);
  expect(await domain.run('device', 'list', 'smith')).toEqual([]);
});

test('relays are added, linked, listed and removed by name', { tag: '@long' }, async ({ workspace }) => {
  const domain = await Domain.init(workspace, 'minitrue.test');
  const relay = (...args: string[]) => domain.run('relay', ...args);
  await relay('add', 'paris', '--address', '192.0.2.1');
  await relay('add', 'alps', '--address', '192.0.2.2', '--roles', 'middle', '--link', 'paris=8,home=12');
  await relay('unlink', 'paris', 'home');

  await expectOneLine(relay('add', 'rome', '--address', 'rome.test'), 'IP address');
  await expectOneLine(relay('add', 'rome', '--address', '192.0.2.3', '--link', 'milan'), 'milan');
  await expectOneLine(relay('remove', 'home'), 'embedded = false');
  await expectOneLine(relay('share', 'miniluv.test', '--exit', 'home'), 'peer add');
  await expectOneLine(sotto('relay', '--data', await workspace.folder()), 'sotto relay add');
  expect(await relay('list')).toMatchObject({
    relays: [
      { name: 'alps', roles: [], state: 'invited' },
      { name: 'paris', roles: ['access'], state: 'invited' },
    ],
    links: [
      { between: ['alps', 'home'], cost: 12 },
      { between: ['alps', 'paris'], cost: 8 },
    ],
  });
  await relay('remove', 'alps');
  expect(await relay('list')).toMatchObject({ relays: [{ name: 'paris' }], links: [] });
});

test('each mistake gets one line that names it, and changes nothing', async ({ workspace }) => {
  const domain = await Domain.init(workspace, 'minitrue.test');
  const keys = await readFile(join(domain.data, 'keys.json'));
  await domain.run('user', 'add', 'smith');

  await expectOneLine(sotto('serve', '--data', await workspace.folder()), 'sotto init');
  await expectOneLine(domain.run('init', '--domain', 'other.test'), 'already holds');
  await expectOneLine(domain.run('init', '--domain', 'other.test', '--port-base', 'x'), '--port-base');
  await expectOneLine(domain.run('user', 'add', 'smith'), 'user reset');
  await expectOneLine(domain.run('user', 'add', 'winston smith'), 'a-z');
  await expectOneLine(domain.run('device', 'add', 'julia'), 'no such user');
  await expectOneLine(
    domain.run('peer', 'add', 'b.test', '--url', 'https://b.test', '--ca', 'none.pem'),
    'none.pem',
  );
  await expectOneLine(domain.run('serve', '--drachtio', '127.0.0.1:1'), 'SOTTO_DRACHTIO_SECRET');

  const squatter = createServer().listen(domain.ports.https, '127.0.0.1');
  workspace.defer(() => squatter.close());
  await once(squatter, 'listening');
  await expectOneLine(domain.run('serve'), `Port ${domain.ports.https} is in use`);

  await appendFile(join(domain.data, 'sotto.toml'), 'ring_seconds = "long"\n');
  await expectOneLine(domain.run('serve'), 'calls.ring_seconds');
  expect(await readFile(join(domain.data, 'keys.json'))).toEqual(keys);
});
