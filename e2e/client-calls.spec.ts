import type { BrowserContext } from '@playwright/test';
import { signDocument } from '../shared/federation/domain-document.ts';
import { expectAlert } from './call-keys/screen.ts';
import { openDevices, watchMedia } from './in-call/probes.ts';
import { Domain, expect, Person, sharedWorkspace, test } from './support/index.ts';

const workspace = sharedWorkspace();
let context: BrowserContext;
let home: Domain;
let winston: Person;
let julia: Person;
let syme: Person;
const [crashes, frames]: [Error[], string[]] = [[], []];

const liveMicrophones = async ({ page }: Person) =>
  (await openDevices(page, 'audio')).map(({ enabled }) => enabled);
const breakMicrophone = ({ page }: Person, name: string) =>
  page.evaluate((error) => Object.assign(window, { deviceError: error }).deviceError, name);

test.beforeAll(async ({ browser }) => {
  home = await Domain.start(workspace, 'minitrue.org');
  context = await browser.newContext();
  workspace.defer(() => context.close());
  await context.addInitScript(watchMedia);
  context.on('weberror', (event) => crashes.push(event.error()));
  context.on('page', (page) =>
    page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => frames.push(String(payload)))),
  );
  const join = async (name: string) => Person.join(await context.newPage(), await home.addUser(name));
  [winston, julia, syme] = [await join('winston'), await join('julia'), await join('syme')];
});

test.afterEach('every phone is ready again, with its microphone released', async () => {
  for (const person of [winston, julia, syme]) {
    await person.expectStatus('Ready');
    expect(await liveMicrophones(person)).toEqual([]);
  }
  expect(crashes).toEqual([]);
});

test('a call is anonymous, rings on past a second caller, mutes, and shows what left', async () => {
  await winston.dial(' Julia ');
  await winston.expectStatus('Ringing');
  await expect(julia.page.getByRole('heading', { level: 1 })).toHaveText('Hidden caller from minitrue.org');
  expect(await julia.page.evaluate(() => window.peers.length)).toBe(0);
  await syme.dial('julia');
  await syme.expectStatus('Ringing');
  await syme.hangUp();
  await julia.answer();
  await winston.expectStatus('Connected');
  await expect(winston.page.getByRole('timer')).toHaveText(/[1-9]/);
  for (const { page } of [winston, julia])
    await expect(page.locator('audio')).toHaveJSProperty('paused', false);

  for (const muted of [true, false]) {
    await winston.press('Mute');
    await expect(winston.button('Mute')).toHaveAttribute('aria-pressed', String(muted));
    expect(await liveMicrophones(winston)).toEqual([!muted]);
  }

  await winston.page.getByText('Details', { exact: true }).click();
  const invite = frames.findLast((frame) => frame.startsWith('INVITE')) ?? '';
  await expect(winston.page.locator('pre')).toContainText(/^INVITE sip:~.*algorithm=SHA-256/s);
  expect(invite.length).toBeLessThan(4000);
  expect(invite.match(/^a=rtpmap.*/gm)).toEqual(['a=rtpmap:111 opus/48000/2']);
  expect(frames.join()).not.toMatch(/winston|julia|extmap|transport-cc|sip\.instance/);
  await julia.hangUp(winston);
  await expectAlert(winston, 'Call ended');
});

test('the callee declines', async () => {
  await winston.dial('julia');
  await julia.press('Decline');
  await expectAlert(winston, 'They declined');
});

test('the caller gives up', async () => {
  await winston.dial('julia');
  await julia.expectStatus('Incoming call');
  await winston.hangUp(julia);
  await expectAlert(julia, 'Missed call');
});

test('two people who call each other see both calls, and answering one gives up the other', async () => {
  frames.length = 0;
  await syme.dial('goldstein');
  await syme.expectStatus('Ringing');
  await winston.dial('syme');
  await expect(syme.page.getByText('Answering cancels the call that you are making')).toBeVisible();
  expect(frames.filter((frame) => /^SIP\/2.0 [3-6]/.test(frame))).toEqual([]);
  await syme.answer();
  await Promise.all([winston.expectStatus('Connected'), syme.expectStatus('Connected')]);
  expect(frames.filter((frame) => frame.startsWith('CANCEL'))).toHaveLength(1);
  await winston.hangUp(syme);
});

test("30 cancelled calls cost the callee's browser few requests", { tag: '@long' }, async () => {
  const paths: string[] = [];
  julia.page.on('request', (request) => paths.push(new URL(request.url()).pathname));
  const start = Date.now();
  for (let call = 0; call < 30; call++) {
    await winston.dial('julia');
    await julia.expectStatus('Incoming call');
    await winston.hangUp(julia);
  }
  const asked = paths.filter((path) => path.startsWith('/api/'));
  console.log(
    `${asked.length} requests in ${Math.round((Date.now() - start) / 1000)} s: ${[...new Set(asked)]}`,
  );
  expect(asked.length).toBeLessThan(30);
});

test('a plain call names its caller, and the mode survives a reload', async () => {
  await syme.chooseMode('plain');
  await syme.page.reload();
  await syme.dial('julia');
  await expect(julia.page.getByRole('heading', { level: 1 })).toHaveText('syme@minitrue.org');
  await expect(syme.page.getByRole('listitem').last()).toContainText('Sees your name');
  await syme.hangUp(julia);
});

test('the ticket mode uses ecies when it can get no ticket', async () => {
  await syme.chooseMode('privasip1-aes');
  await syme.call(julia);
  await expect(syme.page.locator('dd').first()).toHaveText('privasip1-aes');
  await syme.hangUp(julia);

  await syme.page.route('**/tickets', (route) => route.abort());
  await syme.page.reload();
  await syme.call(julia);
  await expect(syme.page.locator('dd').first()).toHaveText('privasip1-ecies');
  await syme.hangUp(julia);
});

test('a wrong address and an unreachable domain each say what to do', async () => {
  const silent = await Domain.init(workspace, 'miniplenty.org');
  await home.addPeer(silent);
  for (const [address, advice] of [
    ['julia@@minitrue', 'Write it like name@example.org'],
    ['julia@miniplenty.org', 'Check the spelling after the @'],
  ] as const) {
    await winston.dial(address);
    await expectAlert(winston, advice);
  }
});

test('a refused or missing microphone says what to do, and the call rings on', async () => {
  await breakMicrophone(winston, 'NotFoundError');
  await winston.dial('julia');
  await expectAlert(winston, 'Connect a microphone');

  await breakMicrophone(julia, 'NotAllowedError');
  await winston.dial('julia');
  await julia.answer();
  await expectAlert(julia, 'Allow the microphone');
  await julia.answer();
  await julia.expectStatus('Connected');
  await julia.hangUp(winston);
});

test('a changed signing key stops the call until it is trusted', async () => {
  const pair = (await crypto.subtle.generateKey('Ed25519', false, ['sign'])) as CryptoKeyPair;
  const signingKey = Buffer.from(await crypto.subtle.exportKey('raw', pair.publicKey)).toString('base64url');
  await winston.page.route('**/domains/minitrue.org', async (route) => {
    const { signature, ...fields } = await (await route.fetch()).json();
    await route.fulfill({ json: await signDocument({ ...fields, signingKey }, pair.privateKey) });
  });
  frames.length = 0;
  await winston.dial('julia');
  await expectAlert(winston, 'key has changed');
  expect(frames.join()).not.toContain('INVITE');
  await winston.press('Trust the new key');
  await expect(winston.page.getByRole('alert')).toHaveCount(0);
  await winston.page.unrouteAll({ behavior: 'wait' });
  await winston.page.reload();
  await winston.press('Trust the new key');
  await expect(winston.page.getByRole('alert')).toHaveCount(0);
  await winston.expectStatus('Ready');
  await winston.call(julia);
  await winston.hangUp(julia);
});

test('a call whose media path dies shows that it is reconnecting', async () => {
  await winston.call(julia);
  await julia.page.evaluate(() => {
    for (const peer of window.peers) peer.close();
  });
  await winston.expectStatus('Reconnecting');
  await winston.hangUp(julia);
});
