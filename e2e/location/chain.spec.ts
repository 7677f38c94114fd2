/**
 * Two domains that share an exit, with every browser, server and relay on a host of its own:
 *
 *   smith - access - middle (or spare) - exit - middle - access - obrien
 */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '../../server/base/certificates/authority.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, sharedWorkspace, test } from '../support/index.ts';
import { survive } from '../uptime/gap.ts';
import { accessRelayOf, type BrowserOnHost, launchBrowserOn, pathOf, statisticsOf } from './browser.ts';
import { candidatesIn, findAddress, uniformCandidate } from './find-address.ts';
import { type Host, Region } from './lab.ts';
import { Home, type Relay } from './operator.ts';

/** Opus decodes at this rate. */
const SAMPLES_PER_SECOND = 48_000;
const PACKETS_PER_SECOND = 50;
const MAX_GAP_SECONDS = 3;

interface Side extends BrowserOnHost {
  home: Home;
  access: Relay;
  middle: Relay;
}

test.describe.configure({ mode: 'serial' });
const workspace = sharedWorkspace();
let region: Region;
let smith: Side;
let obrien: Side;
let exit: Relay;

test.beforeAll(async () => {
  region = new Region(workspace);
  const start = (name: string) => Home.start(workspace, name, region.host(), 'embedded = false');
  const [minitrue, miniluv] = await Promise.all([start('minitrue.test'), start('miniluv.test')]);
  await Promise.all([minitrue.addPeer(miniluv), miniluv.addPeer(minitrue)]);

  async function side(home: Home, user: string, voice: keyof typeof VOICES, links: string[]): Promise<Side> {
    const [host, folder] = [region.host(), await workspace.folder()];
    const { cert, key } = await issueCertificate(await createAuthority(home.domain.name), [host.address]);
    await Promise.all([writeFile(join(folder, 'cert'), cert), writeFile(join(folder, 'key'), key)]);
    const startMiddle = await home.addRelay('middle', region.host(), '--roles', 'middle');
    const startAccess = await home.addRelay(
      'access',
      host,
      '--link',
      links.join(),
      '--tls',
      `${host.address}:443`,
    );
    const [middle, access, resident] = await Promise.all([
      startMiddle(),
      startAccess('--cert', join(folder, 'cert'), '--key', join(folder, 'key')),
      launchBrowserOn(workspace, region.host(), await home.domain.addUser(user), VOICES[voice]),
    ]);
    return { ...resident, home, access, middle };
  }
  const startExit = await minitrue.addRelay('exit', region.host(), '--roles', 'exit');
  const startSpare = await minitrue.addRelay('spare', region.host(), '--roles', 'middle');
  [smith, obrien, exit] = await Promise.all([
    side(minitrue, 'smith', 'caller', ['middle', 'spare=50']),
    side(miniluv, 'obrien', 'callee', ['middle']),
    startExit(),
    startSpare(),
  ]);
  await Promise.all([
    minitrue.domain.run('relay', 'share', 'miniluv.test', '--exit', 'exit'),
    miniluv.domain.run('relay', 'share', 'minitrue.test', '--through', 'middle'),
  ]);
  await minitrue.untilReaches('access', 'exit', 'middle', 'spare');
  await miniluv.untilReaches('access', 'middle', 'minitrue.test');
});

const panelOf = ({ person }: Side) =>
  person.page.getByText('Who can see what').locator('xpath=ancestor::section');
const hear = (listener: Side) =>
  expectToHear(
    listener.person.page,
    listener === obrien
      ? { other: VOICES.caller, own: VOICES.callee }
      : { other: VOICES.callee, own: VOICES.caller },
  );

/** Has a call, and gives all that was seen of it, by place. `connect` must get both to "Connected". */
async function observe(connect: () => Promise<void>) {
  const hosts = [
    exit.host,
    ...[smith, obrien].flatMap((s) => [s.host, s.home.host, s.access.host, s.middle.host]),
  ];
  const captures = await Promise.all(hosts.map((host) => host.capture()));
  for (const { frames } of [smith, obrien]) frames.length = 0;
  await connect();
  await Promise.all([hear(smith), hear(obrien)]);
  const statistics = await Promise.all([smith, obrien].map(({ person }) => statisticsOf(person.page)));
  const panels = await Promise.all([smith, obrien].map((side) => panelOf(side).innerText()));
  await smith.person.hangUp(obrien.person);
  const packets = await Promise.all(captures.map((stop) => stop()));
  const at = (host: Host) => packets[hosts.indexOf(host)] as Buffer;
  const stored = ({ data }: Relay) => readFile(join(data, 'relay.json'));

  const seenBy = async (side: Side) => ({
    "the browser's packets": at(side.host),
    "the browser's SIP": side.frames.join(''),
    "the browser's statistics": JSON.stringify(statistics[side === smith ? 0 : 1]),
    "the home's packets": at(side.home.host),
    "the home's log": side.home.daemon.output,
    "the home's database": Buffer.concat(
      await Promise.all(
        ['sotto.db', 'sotto.db-wal'].map((file) => readFile(join(side.home.domain.data, file))),
      ),
    ),
    "the access relay's packets": at(side.access.host),
    "the middle relay's packets": at(side.middle.host),
    "the relays' files": Buffer.concat(await Promise.all([side.access, side.middle, exit].map(stored))),
    "the exit's packets": at(exit.host),
    "the exit's log": exit.daemon.output,
  });
  /** The places on `side`, and at the exit, that show the host's address. */
  const find = async ({ address }: Host, side: Side) =>
    Object.entries(await seenBy(side)).flatMap(([place, data]) =>
      findAddress(address, data).length > 0 ? place : [],
    );
  return { find, panels, at };
}

test("neither side, nor the exit, sees the other's address or access relay", async () => {
  const { find, panels, at } = await observe(() => smith.person.call(obrien.person));
  for (const [own, other] of [
    [smith, obrien],
    [obrien, smith],
  ] as const) {
    expect(await find(own.host, other)).toEqual([]);
    expect(await find(own.access.host, other)).toEqual([]);
    expect(findAddress(own.host.address, at(own.middle.host))).toEqual([]);

    // The search does work: it finds each address where it belongs, and the one exit on both sides.
    expect(findAddress(own.host.address, at(own.access.host))).toEqual(['bytes', 'masked']);
    expect(await find(own.access.host, own)).toContain("the middle relay's packets");
    const showingExit = await find(exit.host, own);
    expect(showingExit).toContain("the browser's SIP");
    // TURN is in the clear, and the exit would tell the local network which domain is called.
    expect(showingExit).not.toContain("the browser's packets");
    expect(candidatesIn(own.frames)).toEqual([uniformCandidate(exit.host.address)]);
  }
  for (const panel of panels) expect(panel).toContain('A chain of relays hides where you are');
});

test('a call is handed off when its access relay is killed, and shows nobody the new one', async () => {
  const { home, access, person } = smith;
  const second = region.host();
  const start = await home.addRelay('second', second, '--link', 'middle');
  const { find } = await observe(async () => {
    await person.call(obrien.person);
    await start();
    await home.untilReaches('second', 'exit');
    await survive([person.page, obrien.person.page], () => access.daemon.kill());
    expect(await accessRelayOf(person.page)).toBe(second.address);
  });
  for (const host of [smith.host, access.host, second]) expect(await find(host, obrien)).toEqual([]);
  // The search does work: it finds the new relay beside its neighbour.
  expect(await find(second, smith)).toContain("the middle relay's packets");
  for (const { frames } of [smith, obrien])
    expect(candidatesIn(frames)).toEqual([uniformCandidate(exit.host.address)]);

  await Promise.all([home.domain.run('relay', 'remove', 'second'), access.start()]);
  await home.untilReaches('middle', 'access');
});

/**
 * Measures the sound that each browser has to make up. A loaded machine starts a process slowly, so the time
 * that `mishap` itself takes is allowed on top of the limit; the figures that are printed include it.
 */
async function expectShortGap(what: string, mishap: () => Promise<void>): Promise<void> {
  const both = <T>(work: (side: Side) => Promise<T>) => Promise.all([smith, obrien].map(work));
  const soundAt = async ({ person }: Side) => (await pathOf(person.page)).sound;
  const untilFlowing = async (side: Side) => {
    const received = async () => (await soundAt(side)).packetsReceived ?? 0;
    await expect
      .poll(received, { intervals: [200] })
      .toBeGreaterThan((await received()) + PACKETS_PER_SECOND);
    return soundAt(side);
  };
  await smith.person.call(obrien.person);
  const before = await both(untilFlowing);
  const start = performance.now();
  await mishap();
  const seconds = (performance.now() - start) / 1000;
  const after = await both(untilFlowing);
  await both(hear);
  await smith.person.hangUp(obrien.person);

  const gaps = after.map(
    (sound, i) => (sound.concealedSamples - before[i]?.concealedSamples) / SAMPLES_PER_SECOND,
  );
  const lost = gaps.map((gap) => gap.toFixed(2)).join(' and ');
  console.log(`${what} in ${seconds.toFixed(2)} s: caller and callee lost ${lost} s of sound`);
  for (const gap of gaps) {
    expect(gap, 'the call went through that relay').toBeGreaterThan(0.1);
    expect(gap).toBeLessThan(MAX_GAP_SECONDS + seconds);
  }
}

test('a call outlives the restart of its only middle relay', { tag: '@long' }, () =>
  expectShortGap('a middle relay restarted', () => obrien.middle.daemon.kill().then(obrien.middle.start)),
);

test('a call is routed around a middle relay that is killed', { tag: '@long' }, () =>
  expectShortGap('a middle relay killed', () => smith.middle.daemon.kill()),
);

for (const [transport, blocked] of [
  ['tcp', ['meta l4proto udp']],
  ['tls', ['meta l4proto udp', 'tcp sport 3478']],
] as const) {
  const tag = transport === 'tls' ? [] : '@long';
  test(`behind a firewall, a browser reaches its access relay over ${transport}, and its SDP is the same`, {
    tag,
  }, async () => {
    smith.host.block(...blocked);
    obrien.frames.length = 0;
    await smith.person.call(obrien.person);
    await hear(obrien);
    expect((await pathOf(smith.person.page)).local.relayProtocol).toBe(transport);
    expect(candidatesIn(obrien.frames)).toEqual([uniformCandidate(exit.host.address)]);
    await smith.person.hangUp(obrien.person);
  });
}

test('a direct call is offered only to those who have allowed it, and there the same search finds both', {
  tag: '@long',
}, async () => {
  // The caller's relay does not answer, and the callee's home has no way in.
  smith.host.block(`ip saddr ${smith.access.host.address}`);
  await obrien.home.domain.run('relay', 'remove', 'access');
  await smith.person.dial(obrien.person.address);
  await expect(smith.person.page.getByRole('alert')).toContainText('a choice in Settings');
  await expect(smith.person.button('Connect directly')).toHaveCount(0);
  for (const { person } of [smith, obrien]) {
    await person.tab('Settings').click();
    await person.page.getByRole('checkbox', { name: 'Offer a direct call' }).check();
    await person.tab('Phone').click();
  }

  const { find, panels } = await observe(async () => {
    await smith.person.dial(obrien.person.address);
    await expect(smith.person.page.getByRole('alert')).toContainText('No relay answers');
    expect(smith.frames.join('')).not.toContain('INVITE sip');
    await smith.person.press('Connect directly');
    await obrien.person.answer();
    await expect(obrien.person.page.getByRole('alert')).toContainText('No relay answers');
    expect(obrien.frames.join('')).not.toContain(obrien.host.address);
    await obrien.person.press('Connect directly');
    await Promise.all([smith, obrien].map(({ person }) => person.expectStatus('Connected')));
  });
  const places = [
    "the browser's packets",
    "the browser's SIP",
    "the browser's statistics",
    "the home's packets",
  ];
  expect(await find(smith.host, obrien)).toEqual(places);
  expect(await find(obrien.host, smith)).toEqual(places);
  for (const panel of panels) expect(panel).toContain('Your IP address is visible');
  expect(obrien.access.daemon.output).toContain('The home has removed this relay');

  // The consent was for that call only.
  await obrien.person.dial(smith.person.address);
  await expect(obrien.person.button('Connect directly')).toBeVisible();
  await obrien.person.hangUp();
});
