import { randomBytes } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { anyPassword, oldSignIn } from '../../server/testing/passwords.ts';
import { type DeviceCredentials, ROUTES } from '../../shared/api/home.ts';
import { DOCUMENT_PATH } from '../../shared/federation/domain-document.ts';
import { GUEST_ROUTES, LINK_ROUTES } from '../../shared/links/api.ts';
import { Domain, expect, type Invitation, test } from '../support/index.ts';
import { buildRelease } from './release.ts';

const random = () => randomBytes(32).toString('base64url');
const tokenOf = ({ inviteUrl }: Invitation) => inviteUrl.split('=')[1];

/** The release rewrites `keys.json` as version 2 when it erases its first keys, a day after it has replaced them. */
const eraseFirstKeys = (data: string) => `
  import { openDomain } from './dist/server/domain/domain.js';
  import { Generations } from './dist/server/keys/generations.js';
  const domain = await openDomain(${JSON.stringify(data)});
  await new Generations(domain).rotate();
  const later = Date.now() + 2 * 86_400_000;
  Date.now = () => later;
  await new Generations(domain).eraseRetired();
  await domain.close();`;

function rowsIn({ data }: Domain): Record<string, unknown> {
  const db = new Sqlite(join(data, 'sotto.db'));
  const tables = db.prepare(
    "select name from sqlite_master where type = 'table' and name not like 'kysely%'",
  );
  const rows = tables
    .pluck()
    .all()
    .map((name) => [name, db.prepare(`select * from ${name} order by 1`).all()]);
  db.close();
  // A server writes its own relay's row whenever it starts.
  return { ...Object.fromEntries(rows), relays: undefined };
}

test("the release's data folder and its backup open whole, with either version of keys.json", async ({
  workspace,
}) => {
  const release = await buildRelease(workspace);
  for (const version of [1, 2]) {
    const home = await Domain.reserve(workspace, 'minitrue.org');
    async function api(method: string, path: string, body?: object, as?: DeviceCredentials) {
      const headers: HeadersInit = as
        ? { authorization: `Basic ${btoa(`${as.username}:${as.password}`)}` }
        : {};
      const response = await fetch(home.url + path, { method, headers, body: JSON.stringify(body) });
      expect(response.ok, `${method} ${path}`).toBe(true);
      return JSON.parse((await response.text()) || 'null');
    }

    await release.sotto(home, 'init', '--domain', home.name, '--port-base', String(home.ports.http));
    if (version === 2) await release.evaluate(eraseFirstKeys(home.data));
    const smith = await release.sotto<Invitation>(home, 'user', 'add', 'smith');
    const julia = await release.sotto<Invitation>(home, 'user', 'add', 'julia');
    const server = await release.serve(home);
    const [signInKey, keys] = [random(), { sealing: random(), signing: random() }];
    const browser = await api('POST', ROUTES.accept, { token: tokenOf(smith), signInKey });
    await api('PUT', ROUTES.vault, { revision: 0, blob: 'AQID', keys }, browser);
    const { alias } = await api('POST', LINK_ROUTES.links, { card: 'BAUG' }, browser);
    const document = await api('GET', DOCUMENT_PATH);
    const backup = join(await workspace.folder(), 'backup');
    await release.sotto(home, 'backup', backup);
    await server.stop();
    const [rows, keysFile] = [rowsIn(home), await readFile(join(home.data, 'keys.json'), 'utf8')];
    expect(JSON.parse(keysFile).version).toBe(version);

    async function expectWhole() {
      await home.start();
      expect(rowsIn(home)).toMatchObject(rows);
      const now = await api('GET', DOCUMENT_PATH);
      const publicKeys = (one: typeof document) => [
        one.signingKey,
        ...one.keys.map(({ publicKey }: never) => publicKey),
      ];
      expect(publicKeys(now)).toEqual(publicKeys(document));
      expect(await api('GET', ROUTES.vault, undefined, browser)).toEqual({ revision: 1, blob: 'AQID' });
      expect(await api('POST', GUEST_ROUTES.card, { alias })).toMatchObject({ card: 'BAUG' });
      await api('POST', ROUTES.signIn, oldSignIn('smith', signInKey));
      await api('POST', ROUTES.accept, { token: tokenOf(julia), ...anyPassword() });
      await home.stop();
      expect(await readFile(join(home.data, 'keys.json'), 'utf8')).toBe(keysFile);
    }
    await expectWhole();
    await rm(home.data, { recursive: true });
    await home.run('restore', backup);
    await expectWhole();
  }
});
