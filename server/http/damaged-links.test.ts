import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { base64url, randomBytes } from '../../shared/base/bytes.ts';
import { sha256 } from '../base/hashes.ts';
import { importUsers } from '../home/accounts/import.ts';
import { startHome } from '../testing/home.ts';
import { anyPassword } from '../testing/passwords.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const open = (path) => fetch(home.url + path, { redirect: 'manual' });

test('no new invitation ends in a character that looks like punctuation', async () => {
  const names = Array.from({ length: 500 }, (_, index) => `prole${index}`);
  const { invitations } = await importUsers(home.domain, Buffer.from(['user', ...names].join('\n')));
  expect(invitations.filter(({ inviteUrl }) => /=[\w-]{23}[a-z\d]$/i.test(inviteUrl))).toHaveLength(500);
});

test.each(['-', '_', '_-'])(
  'a stored invitation works once although its final %s was cut off',
  async (end) => {
    const { user, address } = await home.addUser();
    const token = base64url(randomBytes(18)).slice(0, -end.length);
    await home.domain.db
      .updateTable('invitations')
      .set({ token_hash: sha256(token + end) })
      .where('user', '=', user)
      .execute();
    const accept = (token) => home.api(ROUTES.accept, { body: { token, ...anyPassword() } });
    expect(await (await home.api(ROUTES.invitation, { body: { token } })).json()).toEqual({ address });
    const statuses = [];
    for (const tried of ['', `${token}A`, token, token]) statuses.push((await accept(tried)).status);
    expect(statuses).toEqual([404, 404, 200, 404]);
  },
);

test.each([
  ['/%23invite=SECRET-_', '/#invite=SECRET-_'],
  ['/%2523invite%253DSECRET).', '/#invite=SECRET'],
  ['/%23invite=SECRET%E2%80', '/#invite=SECRET'],
  ['/%23invite=SECRET?utm_source=mail', '/#invite=SECRET'],
  ['/%23invite=SECRET%0D%0ASet-Cookie:a=b', '/#invite=SECRET'],
  [`/%23contact=${'SECRET'.repeat(80)}`, `/#contact=${'SECRET'.repeat(80)}`],
  ['/guest/%23minitrue.test/SECRET', '/guest/#minitrue.test/SECRET'],
  ['/guest%23minitrue.test%2FSECRET', '/guest/#minitrue.test/SECRET'],
  ['/guest', '/guest/'],
  ['/admin.', '/admin'],
  ['/admin%3E', '/admin'],
  ['/admin%E2%80%9D', '/admin'],
  ['/),', '/'],
])('%s leads to the page that was meant, and is neither cached nor logged', async (path, meant) => {
  const { status, headers } = await open(path);
  expect([status, headers.get('location'), headers.get('cache-control')]).toEqual([303, meant, 'no-store']);
  expect(home.logs.join()).not.toContain('SECRET');
});

test.each([
  '/invite=SECRET',
  '/guest/minitrue.test/SECRET',
  '/admin',
  '/SECRET%',
  '//elsewhere.test/%23SECRET',
])('%s gets a page that says what to do', async (path) => {
  const response = await open(path);
  expect([400, 404]).toContain(response.status);
  expect(response.headers.get('content-type')).toMatch(/^text\/html/);
  const page = await response.text();
  expect(page).toContain('Copy the whole link');
  expect(page + home.logs.join()).not.toContain('SECRET');
});

test('programs get their errors in JSON', async () => {
  for (const path of ['/api/v1/nothing', '/.well-known/nothing']) {
    expect(await (await open(path)).json()).toMatchObject({ error: 'not_found' });
  }
});
