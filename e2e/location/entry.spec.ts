/**
 * Smith comes through an entry, and Julia goes to the same home directly. Each is on a host of their own:
 *
 *   smith - entry - home (with the exit) - julia
 */

import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser } from '@playwright/test';
import { readInvitation } from '../../shared/api/invitation.ts';
import { readLink } from '../../shared/links/link.ts';
import { attach, openUnread, send } from '../messages/steps.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { capture, framesOf } from '../support/capture.ts';
import { expect, type Invitation, Person, sharedWorkspace, test } from '../support/index.ts';
import { type BrowserOnHost, launchBrowserOn, pathOf } from './browser.ts';
import { findAddress } from './find-address.ts';
import { type Host, Region } from './lab.ts';
import { Home } from './operator.ts';

const MESSAGE = 'The chocolate ration went down';
const TRAP_PORT = 4444;

test.describe.configure({ mode: 'serial' });
const workspace = sharedWorkspace();
let region: Region;
let home: Home;
let entry: { host: Host; data: string; output(): string };
let julia: BrowserOnHost;
let smith: BrowserOnHost;
let files: string;

const preloading = (script: string, query: Record<string, string>) => [
  '--import',
  `${new URL(script, import.meta.url)}?${new URLSearchParams(query)}`,
];
const playTrick = (name: string) => writeFile(join(files, 'trick'), name);

test.beforeAll(async () => {
  [region, files] = [new Region(workspace), await workspace.folder()];
  const [homeHost, host, data] = [region.host(), region.host(), await workspace.folder()];
  await playTrick('');
  // The entry opens its links from its own side.
  host.block('iifname eth0 ct state new udp dport 3479');
  host.nodeOptions = preloading('tap-tls.js', { file: join(files, 'entry') });
  homeHost.nodeOptions = [
    ...preloading('tap-tls.js', { file: join(files, 'home') }),
    ...preloading('dishonest-home.js', {
      file: join(files, 'trick'),
      trap: `${homeHost.address}:${TRAP_PORT}`,
    }),
  ];
  home = await Home.start(workspace, 'minitrue.test', homeHost, '');
  const joining = ['relay', 'add', 'porch', '--address', host.address, '--entry', host.address];
  const { token } = await home.domain.run<{ token: string }>(...joining);
  const [{ daemon }, direct] = await Promise.all([
    host.sotto('entry', '--data', data, '--public', host.address, '--join', token),
    launchBrowserOn(workspace, region.host(), await home.domain.addUser('julia'), VOICES.callee),
  ]);
  [entry, julia] = [{ host, data, output: () => daemon.output }, direct];
  await home.untilReaches('porch', 'home');
});

/** Gives the function that says what a server has had since: on all its interfaces, inside TLS, and on its disk. */
async function watch(name: 'home' | 'entry') {
  const [host, data] = name === 'home' ? [home.host, home.domain.data] : [entry.host, entry.data];
  const { length } = await readFile(join(files, name));
  const stop = await capture(workspace, (program, args) => host.spawn(program, ...args), 'any');
  return async () => {
    const stored = (await readdir(data, { withFileTypes: true })).filter((one) => one.isFile());
    return {
      packets: await stop(),
      'inside TLS': (await readFile(join(files, name))).subarray(length),
      files: Buffer.concat(await Promise.all(stored.map((one) => readFile(join(data, one.name))))),
      log: Buffer.from(name === 'home' ? home.daemon.output : entry.output()),
    };
  };
}

/** Someone signs up, calls Julia, changes networks in the call, and makes a link, which a guest beside them writes to. */
async function live(user: string, through: string[]) {
  const host = region.host();
  const invitation = await home.domain.run<Invitation>('user', 'add', user, ...through);
  const [atHome, atEntry] = await Promise.all([watch('home'), watch('entry')]);
  const browser = await launchBrowserOn(workspace, host, invitation, VOICES.caller);
  const { person, frames } = browser;
  await person.call(julia.person);
  region.renumber(host, 201);
  await expectToHear(julia.person.page, { other: VOICES.caller, own: VOICES.callee });
  await person.hangUp(julia.person);

  await person.tab('Links').click();
  await person.press('New link');
  await person.page.getByLabel('Label').fill('Poster');
  await person.press('Make link');
  const url = await person.page.getByRole('textbox', { name: 'Link' }).inputValue();
  const guest = new Person(await (person.page.context().browser() as Browser).newPage(), 'a guest');
  await guest.page.goto(url);
  await guest.press('Leave a message');
  await attach(guest, 'memo.bin', Buffer.alloc(200_000, 1));
  await send(guest, MESSAGE);
  await openUnread(person);
  await expect(person.page.getByText(MESSAGE).first()).toBeVisible();
  await guest.page.close();
  await person.tab('Phone').click();

  const [seenAtHome, seenAtEntry] = await Promise.all([atHome(), atEntry()]);
  // A browser masks its WebSocket frames, which the server can undo.
  const seenAtSite = {
    ...(through.length > 0 ? seenAtEntry : seenAtHome),
    frames: Buffer.from(frames.join('')),
  };
  const secrets = {
    name: user,
    alias: readLink(new URL(url).hash)?.alias as string,
    invitation: readInvitation(new URL(invitation.inviteUrl).hash) as string,
    SIP: 'SIP/2.0',
    SDP: 'a=fingerprint',
    API: '/api/v1/vault',
  };
  const places = (seen: Record<string, Buffer>, holds: (data: Buffer) => boolean) =>
    Object.entries(seen).flatMap(([place, data]) => (holds(data) ? place : []));
  const showing = (seen: Record<string, Buffer>) =>
    [host.address, host.address.replace(/\d+$/, '201')].map((address) =>
      places(seen, (data) => findAddress(address, data).length > 0),
    );
  return {
    browser,
    addressesAtHome: showing(seenAtHome),
    addressesAtEntry: showing(seenAtEntry),
    /** At the server that the browser talks to. */
    secretsAtSite: Object.entries(secrets).flatMap(([kind, text]) =>
      places(seenAtSite, (data) => data.includes(text)).length > 0 ? kind : [],
    ),
    seenAtHome,
    seenAtEntry,
  };
}

test('through an entry, the home sees no address and the entry no name, link or SIP', async () => {
  const { browser, seenAtHome, seenAtEntry, ...found } = await live('winston', ['--entry', 'porch']);
  smith = browser;
  expect(found).toEqual({
    addressesAtHome: [[], []],
    addressesAtEntry: [['packets'], ['packets']],
    secretsAtSite: [],
  });
  // The searches do work: they find Julia, who came directly, and what each server is meant to see.
  expect(findAddress(julia.host.address, seenAtHome.packets)).toContain('bytes');
  for (const text of ['SIP/2.0', '/api/v1/vault'])
    expect(seenAtHome['inside TLS'].includes(text), text).toBe(true);
  expect(seenAtEntry['inside TLS'].includes('GET /sip?channel=minitrue.test')).toBe(true);
});

test('without the entry, both searches find what they look for', { tag: '@long' }, async () => {
  const { addressesAtHome, secretsAtSite } = await live('parsons', []);
  for (const places of addressesAtHome)
    expect(places).toEqual(expect.arrayContaining(['packets', 'inside TLS']));
  expect(secretsAtSite).toEqual(['name', 'alias', 'invitation', 'SIP', 'SDP', 'API']);
});

/** Whether a capture on Ethernet has a packet for the trap, by the destination port after an IPv4 header. */
const reachesTrap = (pcap: Buffer) =>
  [...framesOf(pcap)].some((frame) => frame.length > 38 && frame.readUInt16BE(36) === TRAP_PORT);

/** Dials while the home plays a trick, and gives all that the home's network has carried. */
async function dialDuring(trick: string, { person }: BrowserOnHost, outcome: () => Promise<unknown>) {
  const stop = await home.host.capture();
  await playTrick(trick);
  await person.dial('nobody');
  await outcome();
  await playTrick('');
  if (await person.button('Hang up').isVisible()) await person.hangUp();
  return stop();
}

const alertOf =
  ({ person }: BrowserOnHost, text: string) =>
  () =>
    expect(person.page.getByRole('alert')).toContainText(text);

test('a home that lists its own relay, offers a direct call or redirects gets no packet from the browser', async () => {
  const seen = [
    await dialDuring('relay', smith, () => smith.person.expectStatus('Ringing')),
    await dialDuring('direct', smith, alertOf(smith, 'The entry’s relay does not answer')),
    await dialDuring('redirect', smith, alertOf(smith, 'Your server cannot be reached')),
  ];
  for (const packets of seen) {
    expect(findAddress(smith.host.address.replace(/\d+$/, '201'), packets)).toEqual([]);
    expect([reachesTrap(packets), findAddress(entry.host.address, packets)]).toEqual([false, ['bytes']]);
  }
});

test('without the entry, a browser takes the relay that the home lists, and is offered the direct call', {
  tag: '@long',
}, async () => {
  expect(reachesTrap(await dialDuring('relay', julia, alertOf(julia, 'relay')))).toBe(true);
  await dialDuring('direct', julia, () => expect(julia.person.button('Connect directly')).toBeVisible());
});

test('behind a firewall, a call through the entry outlives a network that changes in silence', {
  tag: '@long',
}, async () => {
  const host = region.host();
  host.block('meta l4proto udp', 'tcp sport 3478');
  region.translate(host, 10);
  const invitation = await home.domain.run<Invitation>('user', 'add', 'syme', '--entry', 'porch');
  const { person } = await launchBrowserOn(workspace, host, invitation, VOICES.caller);
  await person.call(julia.person);
  const atHome = await watch('home');
  region.translate(host, 11);
  await expectToHear(julia.person.page, { other: VOICES.caller, own: VOICES.callee });
  expect((await pathOf(person.page)).local.relayProtocol).toBe('tls');
  await person.hangUp(julia.person);
  const seen = Buffer.concat(Object.values(await atHome()));
  for (const address of [host.address, '10.84.99.10', '10.84.99.11'])
    expect(findAddress(address, seen)).toEqual([]);
  expect(seen.includes('INVITE sip:')).toBe(true);
});
