/** The short form of `e2e/leaks`: scripted phones use a domain, and all that it wrote is searched. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { filesOf } from '../../../e2e/leaks/files.ts';
import { makeMistakes } from '../../../e2e/leaks/mistakes.ts';
import { ownTo, Secrets } from '../../../e2e/leaks/secrets.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { LINK_ROUTES } from '../../../shared/links/api.ts';
import { makeAdminToken } from '../../home/accounts/admin-token.ts';
import { guest, member } from '../../home/links/testing/people.ts';
import { scrub } from '../../storage/sql/scrub.ts';
import { startHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';

const secrets = new Secrets();
const source = secrets.add('address', '127.0.0.77');
const users = [];
let home;
let metrics;

beforeAll(async () => {
  home = await startHome('minitrue.org', ({ base }) => {
    metrics = `http://127.0.0.1:${base + 50}/metrics`;
    return `[records]\nenabled = true\n[metrics]\nport = ${base + 50}\n`;
  });
  await secrets.addKeysOf(home.domain.folder);
});
afterAll(() => home.close());

function mark({ username, password }) {
  users.push(`${username}@${home.name}`);
  secrets.addUser(users.at(-1));
  secrets.add('credential', password);
}
const inFolder = async () => secrets.foundInFiles(await filesOf(home.domain.folder), ownTo(users));

test('calls and mistakes leave no secret in logs, metrics, errors or the data folder', async () => {
  const caller = await home.registered({ localAddress: source, mode: 'privasip2-ecies' });
  const callee = await home.registered({ localAddress: source });
  const owner = await member(home);
  for (const credentials of [caller.credentials, callee.credentials, owner.as]) mark(credentials);
  await talk(caller, callee);
  await talk(callee, caller);
  const visitor = await guest(home, secrets.add('stored', await owner.link()));
  secrets.add('credential', visitor.pass.password);
  expect(await home.ringBriefly(visitor.dial)).toBe(408);
  visitor.close();
  secrets.addUser(`goldstein@${home.name}`);
  expect(await home.ringBriefly(() => callee.call({ home, user: 'goldstein' }))).toBe(408);

  const secret = secrets.add('private', 'oranges-and-lemons');
  expect((await callee.register({ password: secret })).status).toBe(403);
  const adminToken = secrets.add('credential', await makeAdminToken(home.domain.db));
  const answers = await makeMistakes(home, { user: caller.user, secret, source, adminToken });
  for (const start of ['HTTP/1.1 400', 'HTTP/1.1 403', 'HTTP/1.1 422', 'SIP/2.0 400', 'SIP/2.0 407'])
    expect(answers.join()).toContain(start);

  // A library's error quotes what it was given.
  vi.spyOn(home.domain.devices, 'of').mockRejectedValue(new Error(`no ${caller.user} at ${source}`));
  answers.push(await (await home.api(ROUTES.tickets, { as: caller.credentials })).text());
  expect((await callee.register()).status).toBe(500);
  vi.restoreAllMocks();
  expect(home.logs.join()).toMatch(/An HTTP request failed.*A request failed/s);

  const scraped = await (await fetch(metrics)).text();
  expect(scraped).toContain('outcome="answered"} 1');
  await vi.waitFor(async () => {
    expect(await home.domain.db.selectFrom('call_records').select('id').execute()).toHaveLength(4);
  }, 10_000);
  expect(secrets.foundIn([...home.logs, scraped, ...answers])).toEqual([]);
  expect(await inFolder()).toEqual([]);
  // The same search finds them where they are.
  expect(secrets.foundIn(callee.seen.map(({ text }) => text))).toContain(`address ${source} in text`);
});

test('what is deleted or replaced leaves the data folder, as soon as no backup is reading', async () => {
  const { db, folder, accounts } = home.domain;
  const [owner, leaver] = [await member(home), await member(home)];
  mark(owner.as);
  secrets.addUser(`${leaver.user}@${home.name}`);
  const write = (revision, blob) =>
    owner.ask(ROUTES.vault, { revision, blob, keys: owner.keys.public }, 'PUT');
  const vault = secrets.add('erased', randomBytes(24).toString('base64url'));
  await write(1, vault);
  const alias = secrets.add('erased', await owner.link());

  const backup = new Sqlite(join(folder, 'sotto.db'));
  backup.exec('begin; select * from accounts');
  await write(2, 'another');
  await owner.ask(LINK_ROUTES.revoke, { alias });
  await accounts.remove(leaver.user);
  await scrub(db);
  const kept = (await inFolder()).join();
  for (const value of [vault, alias, leaver.user]) expect(kept).toContain(value.slice(0, 24));

  backup.close();
  await vi.waitFor(async () => expect(await inFolder()).toEqual([]), { timeout: 10_000, interval: 500 });
});
