import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { ACCOUNT_EVENT, REVISION_HEADER, revisionTag } from '../../../shared/sip/account-watch.ts';
import { digestSecret } from '../../../shared/sip/digest.ts';
import { openDomain } from '../../app/index.ts';
import { sha256 } from '../../base/hashes.ts';
import { startHome } from '../../testing/home.ts';
import { connectPhone } from '../../testing/phone.ts';
import { withServers } from '../../testing/stores.ts';

const random = () => randomBytes(32).toString('base64url');
const keys = { sealing: random(), signing: random() };
const phones = [];
let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(async () => {
  for (const phone of phones) phone.close();
  await home.close();
});

/** A new user's browser, registered under a pseudonym. */
async function browserAt(node, headers = { Supported: `outbound, ${ACCOUNT_EVENT}` }) {
  const { user, inviteUrl } = await node.addUser();
  const as = await node.domain.accounts.accept(inviteUrl.split('=')[1], random());
  const phone = await connectPhone(node, as, { transport: 'ws', mode: 'privasip2-ecies' });
  phones.push(phone);
  expect((await phone.register({ headers })).status).toBe(200);
  return {
    user,
    phone,
    write: (at, revision) => at.api(ROUTES.vault, { as, method: 'PUT', body: { revision, blob: 'x', keys } }),
    tagOf: (revision) => revisionTag(digestSecret(sha256, user, as.realm, as.password), revision),
    async told() {
      const notify = await phone.receive('NOTIFY');
      phone.respond(notify, 200);
      return notify.get(REVISION_HEADER);
    },
  };
}

test('a browser hears of each write to its own vault, without its name, if it asked to', async () => {
  const [deaf, browser] = [await browserAt(home, {}), await browserAt(home)];
  for (const revision of [0, 1]) {
    await deaf.write(home, revision);
    await browser.write(home, revision);
    let tag = await browser.told();
    // The NOTIFY that follows the REGISTER may come first.
    if (tag === (await browser.tagOf(0))) tag = await browser.told();
    expect(tag).toBe(await browser.tagOf(revision + 1));
  }
  expect(JSON.stringify(browser.phone.seen)).not.toContain(browser.user);
  expect(deaf.phone.seen.filter(({ method }) => method === 'NOTIFY')).toEqual([]);
});

test('a browser hears that a command in another process has disabled, reset or removed its user', async () => {
  const command = await openDomain(home.domain.folder);
  await Promise.all(
    ['disable', 'reset', 'remove'].map(async (action) => {
      const browser = await browserAt(home);
      expect(await browser.told()).toBe(await browser.tagOf(0));
      await command.accounts[action](browser.user);
      expect(await browser.told()).toBeUndefined();
    }),
  ).finally(() => command.close());
});

withServers('two nodes', () => {
  test('a browser hears of a write at the other', async ({ onTestFinished }) => {
    const first = await startHome('miniluv.test', '', {});
    onTestFinished(() => first.close());
    const second = await first.addNode();
    onTestFinished(() => second.close());
    const browser = await browserAt(first);
    expect(await browser.told()).toBe(await browser.tagOf(0));
    await browser.write(second, 0);
    expect(await browser.told()).toBe(await browser.tagOf(1));
  });
});
