import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readConfig } from '../../server/base/config/config.ts';
import { expect, sotto, test } from '../support/index.ts';

const init = (data: string, ...options: string[]) =>
  sotto('init', '--data', data, '--domain', 'minitrue.test', ...options);

test('init writes what it is told, and orders nothing', async ({ workspace }) => {
  const [direct, proxied] = [await workspace.folder(), await workspace.folder()];
  await Promise.all([
    init(
      direct,
      '--public',
      'Call.Minitrue.test',
      '--acme',
      'https://ca.test/dir',
      '--single-port',
      '--address',
      '::1',
    ),
    init(proxied, '--public', '--proxy', '--bind', '127.0.0.1'),
  ]);
  expect(await readConfig(direct, {})).toMatchObject({
    public: { host: 'call.minitrue.test', turn_name: 'turn.call.minitrue.test' },
    acme: { directory: 'https://ca.test/dir' },
    ports: { https: 443 },
    relay: { address: '::1' },
  });
  expect(existsSync(join(direct, 'acme.json'))).toBe(false);
  expect(await readConfig(proxied, {})).toMatchObject({
    public: { host: 'minitrue.test', bind: '127.0.0.1' },
    proxy: { trusted: ['127.0.0.1'] },
    ports: { https: 8443 },
  });
});

test('init makes nothing of options with which the server could not start', async ({ workspace }) => {
  const data = join(await workspace.folder(), 'data');
  const mistakes = {
    'Add --public': ['--single-port'],
    'none.pem cannot be read': ['--public', '--cert', 'none.pem', '--key', 'none.key'],
    'Add --acme, or --cert': ['--public', 'miniluv.test'],
    'acme.directory': ['--public', '--acme', 'ca.test'],
  };
  await Promise.all(
    Object.entries(mistakes).map(([remedy, options]) =>
      expect(init(data, ...options)).rejects.toMatchObject({
        code: 1,
        stderr: expect.stringContaining(remedy),
      }),
    ),
  );
  expect(existsSync(data)).toBe(false);
});
