/**
 * Every feature runs once, and then each place is searched for what `docs/threat-model.md` says is not there.
 * Each search must also find a canary: something that got into that place in the same way as a leak would.
 */
import { ADMIN_ROUTES } from '../../shared/api/admin.ts';
import { findNeedles } from '../privacy/find-ids.ts';
import { requireKamailio } from '../privacy/kamailio.ts';
import { kindOf } from '../privacy/traffic.ts';
import { launchOptions } from '../support/chromium.ts';
import { expect, type Person, test } from '../support/index.ts';
import * as features from './features.ts';
import { filesOf, holding, SITE_DATA } from './files.ts';
import { DEAD_PEER, type Fixture, setUp } from './fixture.ts';
import { makeMistakes } from './mistakes.ts';
import { ownTo } from './secrets.ts';

const { args = [], ...chromium } = launchOptions();
test.use({
  launchOptions: { ...chromium, args: [...args, '--use-fake-device-for-media-stream=fps=5'] },
  // Without a graphics card, painting takes more CPU than the calls.
  viewport: { width: 480, height: 640 },
  contextOptions: { reducedMotion: 'reduce' },
});

const IMPORTED = ['tillotson@minitrue.test', 'comrade.ogilvy@minitrue.test'] as const;
/** The history, a table of visits that Chromium keeps beside it, and the tabs that it can restore. */
const KEEPS_LINK = /^Default\/(?:Top Sites|History|Sessions\/)|\/ukm_db/;

function search({ secrets }: Fixture, place: string, texts: string[], canary: string, except: string[] = []) {
  expect.soft(secrets.foundIn(texts, except), place).toEqual([]);
  expect
    .soft(findNeedles([{ name: canary, bytes: canary }], texts), `the canary in ${place}`)
    .not.toEqual([]);
}

const storageOf = ({ page }: Person) =>
  page.evaluate(async () => [
    ...Object.keys(localStorage),
    ...Object.keys(sessionStorage),
    ...(await caches.keys()),
    ...(await indexedDB.databases()).map(({ name }) => name),
    ...(await navigator.serviceWorker.getRegistrations()).map(({ scope }) => scope),
    ...((await navigator.storage.estimate()).usage ? ['some usage'] : []),
  ]);

async function searchGuest({ secrets, here, profile, guestNetwork, openGuest }: Fixture, guest: Person) {
  // The canary is the phone's page, under another origin. It is cached, and stores.
  const guestUrl = guest.page.url();
  await guest.page.goto(here.domain.url, { waitUntil: 'networkidle' });
  await guest.page.evaluate(() => localStorage.setItem('left', 'behind'));
  await guest.page.context().close();

  const files = await filesOf(profile);
  const except = (path: string) => (KEEPS_LINK.test(path) ? ['pin', 'stored', 'erased'] : []);
  expect.soft(secrets.foundInFiles(files, except), "the guest's profile").toEqual([]);
  const history = files.filter(({ path }) => path === 'Default/History').map(({ text }) => text);
  expect.soft(secrets.foundIn(history).join(), 'the canary in the profile').toContain('pin');
  const naming = (origin: string) => holding(files, new RegExp(new URL(origin).host.replace(':', '[:_]')));
  console.log(`These files of the guest's profile name the site: ${naming(guestNetwork.origin).join(', ')}`);
  expect.soft(naming(guestNetwork.origin).filter((path) => SITE_DATA.test(path))).toEqual([]);
  for (const place of [/Cache_Data/, /Code Cache/, /Storage/])
    expect.soft(naming(here.domain.url)).toContainEqual(expect.stringMatching(place));

  // Only now, because asking a storage API can itself leave a file.
  const again = await openGuest();
  await again.page.goto(guestUrl);
  expect.soft([...(await storageOf(again)), ...(await again.page.context().cookies())]).toEqual([]);
  await again.page.goto(here.domain.url);
  expect.soft(await storageOf(again)).toContain('left');
}

test('after every feature has run, no place holds what it must not', async ({ workspace, browser }) => {
  requireKamailio();
  const stage = await setUp(workspace, browser);
  const { secrets, here, there, proxy, ampleforth, rutherford, charrington } = stage;
  const [guest, backups] = [await stage.openGuest(), await workspace.folder()];

  await test.step('a hidden call with text, hold, video, a move and a transfer', () => features.talk(stage));
  await test.step('shown, cancelled, declined, blocked and failed calls', () => features.failToTalk(stage));
  await test.step('contacts', () => features.addContact(stage));
  await test.step('links, lines and messages', () => features.takeGuests(stage, guest));
  await test.step("the guest's browser", () => searchGuest(stage, guest));
  await test.step('push', () => features.wakeByPush(stage));
  await test.step('recovery and a change of password', () => features.changePassword(stage));
  await test.step('signing in, and deleting an account', () => features.deleteAccount(stage));
  const adminToken = await test.step('the operator', () => features.operate(stage, [...IMPORTED], backups));
  const sender = { user: 'ampleforth', secret: secrets.add('private', 'down-with-big-brother'), adminToken };
  const errors = await test.step('mistakes', () =>
    makeMistakes(here.domain, { ...sender, source: '127.0.0.77' }));
  console.log(secrets.counts);

  await test.step('what passed the proxy and the push service, and what browsers told their homes', () => {
    expect
      .soft(proxy.messages().map(kindOf))
      .toEqual(expect.arrayContaining(['200 MESSAGE', '200 INVITE', '200 BYE', 'CANCEL', '603 INVITE']));
    search(stage, 'the transit capture', proxy.messages(), 'sotto-hello');
    const pushes = stage.pushService.pushes.map((push) => JSON.stringify(push.headers) + push.body);
    search(stage, 'the push', pushes, there.domain.name);
    const told = ['credential', 'stored', 'erased'];
    const locals = [ampleforth.address, rutherford.address, ...IMPORTED];
    search(stage, "the first home's inbox", here.inbox, 'ampleforth', [...told, ...locals]);
    search(stage, "the second home's inbox", there.inbox, 'charrington', [...told, charrington.address]);
  });

  await test.step('a plain call shows the proxy both names; then the other domain dies', async () => {
    await ampleforth.chooseMode('plain');
    await ampleforth.dial(charrington.address);
    await ampleforth.expectStatus('Ringing');
    await ampleforth.hangUp();
    expect(secrets.foundIn(proxy.messages()).sort()).toEqual(['ampleforth in text', 'charrington in text']);
    search(
      stage,
      "the second home's metrics",
      [await (await fetch(there.metricsUrl)).text()],
      'mode="plain"',
    );
    const files = await filesOf(there.domain.data);
    expect.soft(secrets.foundInFiles(files, ownTo([charrington.address])), 'its data folder').toEqual([]);
    await there.domain.stop();
    await ampleforth.dial(charrington.address);
    await expect(ampleforth.page.getByRole('alert')).toBeVisible({ timeout: 60_000 });
  });

  await test.step('logs, metrics, errors, the data folder and the backup', async () => {
    const { url, data } = here.domain;
    const pages = [here.metricsUrl, `${url}/healthz`, url + ADMIN_ROUTES.health].map(async (page) =>
      (await fetch(page, { headers: { authorization: `Bearer ${adminToken}` } })).text(),
    );
    search(stage, 'metrics and health', await Promise.all(pages), here.domain.name);
    search(stage, 'the errors', [...errors, ...stage.refusals], 'link_unknown');

    const users = [ampleforth.address, IMPORTED[0]];
    const files = await filesOf(data);
    expect.soft(secrets.foundInFiles(files, ownTo(users)), 'the data folder').toEqual([]);
    const canaries = secrets.foundInFiles(files, () => []).sort();
    expect.soft(canaries.join()).toMatch(/keys\.json: domain key.*sotto\.db: ampleforth/);
    const backup = (await filesOf(backups)).map(({ text }) => text);
    search(stage, 'the backup', backup, 'age-encryption.org');

    await here.domain.stop();
    search(stage, 'the logs', [here.domain.logs, there.domain.logs], DEAD_PEER);
    expect
      .soft((here.domain.logs + there.domain.logs).match(/^[^{\n].*/gm), 'plain text in the logs')
      .toBeNull();
  });
});
