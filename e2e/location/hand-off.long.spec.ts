/**
 * How much sound a hand-off costs. The caller is in the west and the callee in the east, each beside an access relay.
 * The home, the exit and a spare access relay are in the centre.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { expectConversation } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, Person, test, type Workspace } from '../support/index.ts';
import { expectSound, survive } from '../uptime/gap.ts';
import { accessRelayOf, keepCallConnection, launchBrowserOn, pathOf } from './browser.ts';
import { candidatesIn, uniformCandidate } from './find-address.ts';
import { Region } from './lab.ts';
import { Home, type Relay } from './operator.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const ONE_WAY_MS = { toCentre: 20, across: 30 };
const TARGET_SECONDS = 3;
/** Sound that is lost this long after it came back still counts. */
const AFTERMATH_MS = 1000;
/** Chromium takes two seconds to use a new interface. */
const NOTICE_MS = 2500;
const SAMPLES_PER_SECOND = 48_000;

interface Round {
  /** By default, the caller who is signed in. */
  caller?: Person;
  before?(): unknown;
  change(): unknown;
  /** The access relays of the caller and the callee, after the change. */
  through: Relay[];
}

/** With `access,exit` the three relays are the exits too. */
async function startWorld(workspace: Workspace, roles: 'access' | 'access,exit') {
  const regions = {
    west: new Region(workspace, 84),
    centre: new Region(workspace, 85),
    east: new Region(workspace, 86),
  };
  await regions.west.connect(regions.centre, ONE_WAY_MS.toCentre);
  await regions.east.connect(regions.centre, ONE_WAY_MS.toCentre);
  await regions.west.connect(regions.east, ONE_WAY_MS.across);
  const home = await Home.start(workspace, 'minitrue.test', regions.centre.host(), 'embedded = false');
  const add = async (name: string, region: Region, roles: string) =>
    (await home.addRelay(name, region.host(), '--roles', roles))();
  const exit = roles === 'access' ? await add('exit', regions.centre, 'exit') : undefined;
  const relays = {
    west: await add('west', regions.west, roles),
    east: await add('east', regions.east, roles),
    spare: await add('spare', regions.centre, roles),
  };
  const [winston, julia] = await Promise.all([
    launchBrowserOn(workspace, regions.west.host(), await home.domain.addUser('winston'), VOICES.caller),
    launchBrowserOn(workspace, regions.east.host(), await home.domain.addUser('julia'), VOICES.callee),
  ]);

  async function mend(): Promise<void> {
    for (const { host } of [winston, julia, ...Object.values(relays)]) host.block();
    await Promise.all(Object.values(relays).map((relay) => relay.daemon.running || relay.start()));
    await home.untilAllReach();
  }

  const relaysOf = (pages: Page[]) => Promise.all(pages.map(accessRelayOf));
  const concealedAt = (pages: Page[]) =>
    Promise.all(pages.map(async (page) => (await pathOf(page)).sound.concealedSamples / SAMPLES_PER_SECOND));

  /** Gives the seconds of sound that a browser had to make up, for the one that lost more. */
  async function play({ caller = winston.person, before, change, through }: Round): Promise<number> {
    const pages = [caller.page, julia.person.page];
    await mend();
    await before?.();
    if (caller === winston.person) await caller.dial(julia.person.address);
    else await caller.press('Call');
    await julia.person.answer();
    await Promise.all([caller, julia.person].map((person) => person.expectStatus('Connected')));
    await Promise.all(pages.map(expectSound));
    const start = await concealedAt(pages);
    await survive(pages, change);
    await sleep(AFTERMATH_MS);
    const lost = (await concealedAt(pages)).map((seconds, i) => seconds - (start[i] as number));
    expect.soft(await relaysOf(pages)).toEqual(through.map(({ host }) => host.address));
    return Math.max(...lost);
  }

  /** `round` is made anew each time. The last call stays up. */
  async function measure(name: string, round: () => Round | Promise<Round>, target = TARGET_SECONDS) {
    const gaps: number[] = [];
    while (gaps.length < ROUNDS) {
      if (await julia.person.button('Hang up').isVisible()) await julia.person.hangUp(winston.person);
      gaps.push(await play(await round()));
    }
    console.log(`${name}: ${gaps.map((gap) => gap.toFixed(2)).join(', ')} s of sound lost`);
    expect.soft(Math.max(...gaps), name).toBeLessThan(target);
  }
  return { regions, home, exit, relays, winston, julia, measure };
}

const kill = (...dying: Relay[]) => Promise.all(dying.map(({ daemon }) => daemon.kill()));
const silence = (relay: Relay) => relay.host.block('ip version 4');

test('within 3 s of losing an access relay, the same call goes on through another', async ({ workspace }) => {
  const { home, exit, relays, winston, julia, measure } = await startWorld(workspace, 'access');
  const { west, east, spare } = relays;
  const exitAddress = exit?.host.address as string;

  await measure('the caller’s relay is killed', () => ({ change: () => kill(west), through: [spare, east] }));
  await measure('the callee’s drops all packets', () => ({
    change: () => silence(east),
    through: [west, spare],
  }));
  await measure('both at once', () => ({
    change: () => Promise.all([kill(east), silence(west)]),
    through: [spare, spare],
  }));
  await measure('a relay answers browsers, but is cut off from its home and the exit', () => ({
    change: () => west.host.block(`ip saddr { ${home.host.address}, ${exitAddress} }`),
    through: [spare, east],
  }));
  await measure('the callee’s relay is heard no more, but still hears', () => ({
    change: () => julia.host.block(`ip saddr ${east.host.address}`),
    through: [west, spare],
  }));
  await measure('the relay of a caller without UDP is killed', () => ({
    before: () => winston.host.block('meta l4proto udp'),
    change: () => kill(west),
    through: [spare, east],
  }));
  await expectConversation(winston.person, julia.person);
  await julia.person.hangUp(winston.person);

  await julia.person.press('Links');
  await julia.person.press('New link');
  await julia.person.page.getByLabel('Label').fill('Poster');
  await julia.person.press('Make link');
  const link = await julia.person.page.getByRole('textbox', { name: 'Link' }).inputValue();
  await measure('a guest’s relay is killed', async () => {
    const page = (await winston.person.page.context().browser()?.newPage()) as Page;
    await page.addInitScript(keepCallConnection);
    await page.goto(link);
    return { caller: new Person(page, 'a guest'), change: () => kill(west), through: [spare, east] };
  });
  for (const { frames } of [winston, julia])
    expect(candidatesIn(frames)).toEqual([uniformCandidate(exitAddress)]);
});

test('within 3 s of a change of network, the same call goes on through the nearer relay', async ({
  workspace,
}) => {
  const { regions, home, relays, winston, julia, measure } = await startWorld(workspace, 'access');
  const { west, east, spare } = relays;
  const goHome = () => {
    regions.west.welcome(winston.host)();
    regions.east.welcome(julia.host)();
  };
  /** Both phones are on their new sockets before the next call. */
  const settle = async () => {
    goHome();
    await Promise.all([winston, julia].map(({ person }) => person.page.reload()));
    await Promise.all([winston, julia].map(({ person }) => person.expectStatus('Ready')));
  };

  for (const [who, movers, through] of [
    ['the caller moves', [[winston, regions.east]], [east, east]],
    ['the callee moves', [[julia, regions.west]], [west, west]],
    [
      'both move',
      [
        [winston, regions.east],
        [julia, regions.west],
      ],
      [east, west],
    ],
  ] as const) {
    await measure(who, async () => {
      await settle();
      const moves = movers.map(([{ host }, region]) => region.welcome(host));
      return { change: () => moves.map((move) => move()), through: [...through] };
    });
  }

  // The call begins on the relay of the other region. The old path goes on working, so hardly any sound is lost.
  for (const [who, mover, own, through] of [
    ['the caller', winston, west, [spare, east]],
    ['the callee', julia, east, [west, spare]],
  ] as const) {
    const round = async () => {
      await settle();
      const move = regions.centre.welcome(mover.host);
      async function change() {
        move('stay');
        await Promise.all([spare.start(), sleep(NOTICE_MS)]);
        await home.untilReaches('exit', 'spare');
        // A phone would say that it has a new network, but Chromium on Linux does not.
        await mover.person.page.evaluate(() => dispatchEvent(new Event('online')));
      }
      return { before: () => kill(own, spare), change, through: [...through] };
    };
    await measure(`${who} gains a network, and the old one stays`, round, 1);
  }
});

test('a call outlives an access relay that was its exit too, and the restart of its only relay', async ({
  workspace,
}) => {
  const { home, relays, winston, julia, measure } = await startWorld(workspace, 'access,exit');
  const { west, east, spare } = relays;
  await winston.person.call(julia.person);
  const [candidate] = candidatesIn(julia.frames);
  const exit = [west, east, spare].find(({ host }) => candidate === uniformCandidate(host.address)) as Relay;
  const through = [west, east].map((relay) => (relay === exit ? spare : relay));
  await measure('the exit is killed', () => ({ change: () => kill(exit), through }));

  await julia.person.hangUp(winston.person);
  await Promise.all([west, east, spare].map((relay) => relay.daemon.running || relay.start()));
  for (const name of ['west', 'east']) await home.domain.run('relay', 'remove', name);
  await winston.person.call(julia.person);
  const pages = [winston.person.page, julia.person.page];
  const seconds = await survive(pages, async () => {
    await kill(spare);
    for (const { person } of [winston, julia]) await person.expectStatus('Reconnecting');
    await spare.start();
  });
  console.log(`Sound again ${seconds.toFixed(1)} s after the only relay was back`);
});
