import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ROUTES } from '../../shared/api.ts';
import { verifyCertificate } from '../../shared/call-keys/certificate.ts';
import { createCertifier } from '../accounts/certifier.ts';
import { openDomain } from '../domain/domain.ts';
import { importSigningKey } from '../domain/keys.ts';
import { openHome } from '../testing/home.ts';
import { connectPhone, talk } from '../testing/phone.ts';
import { RELEASED, releasedFolder } from '../testing/released.ts';

const TABLES = [
  'accounts',
  'invitations',
  'devices',
  'vaults',
  'peers',
  'relays',
  'relay_links',
  'relay_shares',
];
const FILES = ['sotto.toml', 'keys.json', 'relay-keys.json', 'ca.crt', 'ca.key'];

function inDatabase(folder, work) {
  const sqlite = new Sqlite(join(folder, 'sotto.db'));
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}
const rowsIn = (folder) =>
  inDatabase(folder, (db) => TABLES.map((name) => db.prepare(`select * from ${name}`).all()));
const filesIn = (folder) => Promise.all(FILES.map((name) => readFile(join(folder, name), 'utf8')));

test("the first release's data folder opens whole, and its people call as before", async () => {
  // Its invitation is good for a week.
  const behind = Date.now() - RELEASED.made * 1000;
  const realNow = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() - behind);
  onTestFinished(() => clock.mockRestore());
  const folder = await releasedFolder();
  const [rows, files] = [rowsIn(folder), await filesIn(folder)];
  await (await openDomain(folder)).close();
  expect(rowsIn(folder)).toMatchObject(rows);

  const home = await openHome(folder);
  onTestFinished(() => home.close());
  const { signInKey, invitation: token, browser, phone } = RELEASED;
  expect(home.document).toMatchObject({ signingKey: RELEASED.signingKey, keys: RELEASED.sealingKeys });
  expect(await (await home.api(ROUTES.vault, { as: browser, method: 'GET' })).json()).toMatchObject(
    RELEASED.vault,
  );
  expect((await home.api(ROUTES.signIn, { body: { user: 'smith', signInKey } })).status).toBe(200);
  const julia = await (await home.api(ROUTES.accept, { body: { token, signInKey } })).json();
  const certify = createCertifier(home.domain, await importSigningKey(home.domain.keys));
  const keysOf = async (user) =>
    (await verifyCertificate(await certify(user), home.document, Date.now() / 1000)).keys;
  expect([await keysOf('smith'), await keysOf('nobody')]).toEqual([RELEASED.keys, RELEASED.decoy]);

  const caller = await connectPhone(home, phone, { mode: 'privasip2-rsa' });
  const callee = await connectPhone(home, julia, { mode: 'privasip1-aes' });
  onTestFinished(() => [caller, callee].forEach((one) => void one.close()));
  expect((await callee.register()).status).toBe(200);
  expect((await talk(caller, callee)).answer.status).toBe(200);
  expect(await filesIn(folder)).toEqual(files);
});

test("a newer release's database is refused, and left as it is", async () => {
  const folder = await releasedFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  inDatabase(folder, (db) =>
    db.exec("insert into kysely_migration values ('999-future', '2099-01-01T00:00:00.000Z')"),
  );
  const before = await readFile(join(folder, 'sotto.db'));
  await expect(openDomain(folder)).rejects.toThrow('newer release. Upgrade Sotto.');
  expect((await readFile(join(folder, 'sotto.db'))).equals(before)).toBe(true);
});
