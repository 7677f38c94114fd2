import { expect, onTestFinished, test } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { GUEST_PAGE } from '../../shared/links/api.ts';
import { startHome } from '../testing/home.ts';
import { FILES, hostedHome, PUBLIC, page, writeCertificate } from '../testing/hosting.ts';

const HEADER = 'strict-transport-security';

test("a public domain's phone is held to HTTPS, and a guest's browser is left no trace", async () => {
  const home = await hostedHome(async ({ folder }) => {
    await writeCertificate(folder);
    return PUBLIC + FILES;
  });
  const at = async (path) => (await page(home, home.ports.https, path)).headers[HEADER];
  expect(await at('/')).toBe('max-age=31536000');
  for (const path of [GUEST_PAGE, ROUTES.service, '/favicon.ico', '/guest'])
    expect(await at(path)).toBeUndefined();
});

test('a domain with a local CA does not hold its machine to HTTPS', async () => {
  const home = await startHome('minitrue.test');
  onTestFinished(home.close);
  expect((await fetch(home.url)).headers.has(HEADER)).toBe(false);
});
