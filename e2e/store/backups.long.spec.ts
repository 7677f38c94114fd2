import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { MAIN } from '../support/cli.ts';
import { Domain, expect, test } from '../support/index.ts';

const run = (args: string[], variables = {}, input = '') =>
  spawnSync(process.execPath, [MAIN, ...args], {
    env: { ...process.env, ...variables },
    input,
    encoding: 'utf8',
  });

const refusal = (cause: string, status = 1) => ({
  status,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^sotto: .*${cause}.*\n$`)),
});

test('a refused backup names the command that sets it up, whose output then restores it', async ({
  workspace,
}) => {
  const [{ data }, desk] = [await Domain.init(workspace, 'minitrue.test'), await workspace.folder()];
  const backup = ['backup', join(desk, 'backup'), '--data', data];
  const refused = run(backup);
  expect(refused).toMatchObject(refusal('no key'));
  const { stdout: identity } = run(refused.stderr.split('"')[1]?.split(' ').slice(1) ?? []);
  expect(run(backup)).toMatchObject({ status: 0 });
  const restore = ['restore', join(desk, 'backup'), '--identity', '-', '--data', join(desk, 'data')];
  expect(run(restore, {}, identity)).toMatchObject({ status: 0 });
});

test('locked keys and a passphrase, from the command line', async ({ workspace }) => {
  const [{ data }, desk] = [await Domain.init(workspace, 'minitrue.test'), await workspace.folder()];
  const secret = () => ({ SOTTO_KEYS_SECRET: randomBytes(32).toString('base64') });
  const variables = { ...secret(), SOTTO_BACKUP_PASSPHRASE: 'oranges and lemons' };
  expect(run(['keys', 'lock', '--data', data], variables)).toMatchObject({ status: 0 });
  expect(run(['serve', '--data', data])).toMatchObject(refusal('is locked', 78));
  expect(run(['user', 'list', '--data', data], secret())).toMatchObject(refusal('does not open', 78));
  expect(run(['backup', join(desk, 'backup'), '--data', data], variables)).toMatchObject({ status: 0 });
  const restore = ['restore', join(desk, 'backup'), '--data', join(desk, 'data')];
  expect(run(restore, { SOTTO_BACKUP_PASSPHRASE: 'oranges' })).toMatchObject(
    refusal('passphrase does not open'),
  );
  expect(run(restore, variables)).toMatchObject({ status: 0 });
});
