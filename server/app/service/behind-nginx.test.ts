import { expect, test } from 'vitest';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';
import { makeAdminToken } from '../../home/accounts/admin-token.ts';
import { FILES, hostedHome, PUBLIC, page, writeCertificate } from '../../testing/hosting.ts';
import { lacks } from '../../testing/programs.ts';
import { nginx } from '../../testing/proxies.ts';

test.skipIf(lacks('nginx'))('the largest import passes the example for nginx (needs nginx)', async () => {
  const home = await hostedHome(async ({ folder }) => {
    await writeCertificate(folder);
    return `${PUBLIC}[proxy]\ntrusted = ["127.0.0.1"]\n${FILES}`;
  });
  const port = home.ports.http + 20;
  await nginx({ folder: home.domain.folder, port, upstream: home.ports.http });
  const rows = Array.from({ length: 100 }, (_, n) => `user${n},${'x'.repeat(40_000)}`);
  const { status, body } = await page(home, port, ADMIN_ROUTES.import, {
    method: 'POST',
    headers: { authorization: `Bearer ${await makeAdminToken(home.domain.db)}`, 'content-type': 'text/csv' },
    body: ['user,notes', ...rows].join('\n').padEnd(FILE_LIMITS.importBytes, 'x'),
  });
  expect(status, body).toBe(200);
  expect(JSON.parse(body).invitations).toHaveLength(100);
});
