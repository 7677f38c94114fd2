/** A direct call while the caller's address changes. Each browser has a network namespace of its own. */
import { expectText } from '../call-keys/screen.ts';
import { type BrowserOnHost, launchBrowserOn } from '../location/browser.ts';
import { Region } from '../location/lab.ts';
import { Home } from '../location/operator.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, sharedWorkspace, test } from '../support/index.ts';

const workspace = sharedWorkspace();
let region: Region;
let smith: BrowserOnHost;
let obrien: BrowserOnHost;

test.beforeAll(async () => {
  region = new Region(workspace);
  const home = await Home.start(workspace, 'minitrue.org', region.host(), 'embedded = false');
  [smith, obrien] = await Promise.all([
    launchBrowserOn(workspace, region.host(), await home.domain.addUser('smith'), VOICES.caller),
    launchBrowserOn(workspace, region.host(), await home.domain.addUser('obrien'), VOICES.callee),
  ]);
});

const addressOf = ({ host }: BrowserOnHost, last: number) => host.address.replace(/\d+$/, String(last));

/** Gives the function that says where `watcher` has seen `address` since. */
async function watch(watcher: BrowserOnHost, address: string): Promise<() => Promise<string[]>> {
  const stop = await watcher.host.capture();
  return async () => [
    ...((await stop()).includes(Buffer.from(address.split('.').map(Number))) ? ['packets'] : []),
    ...(watcher.frames.join().includes(address) ? ['SIP'] : []),
  ];
}

async function ring(): Promise<void> {
  await smith.person.dial(obrien.person.address);
  await smith.person.press('Connect directly');
  await obrien.person.expectStatus('Incoming call');
}

async function pickUp(): Promise<void> {
  await obrien.person.answer();
  await obrien.person.press('Connect directly');
}

const connected = () => Promise.all([smith, obrien].map(({ person }) => person.expectStatus('Connected')));

test('a new address is shown only after the person has agreed again', async () => {
  await ring();
  await pickUp();
  await connected();
  const address = addressOf(smith, 201);
  const seenBefore = await watch(obrien, address);
  region.renumber(smith.host, 201);
  await obrien.person.press('Connect directly');
  await expectText(smith.person, 'This direct call needs a new connection');
  expect(await seenBefore()).toEqual([]);

  const seenAfter = await watch(obrien, address);
  await smith.person.press('Connect directly');
  await connected();
  expect(await seenAfter()).toEqual(['packets', 'SIP']);
  await smith.person.hangUp(obrien.person);
});

test('a callee who is slow to agree keeps the call, and shows nothing meanwhile', {
  tag: '@long',
}, async () => {
  await ring();
  await pickUp();
  await connected();
  const seen = await watch(smith, addressOf(obrien, 203));
  region.renumber(obrien.host, 203);
  await smith.person.press('Connect directly');
  await obrien.person.page.waitForTimeout(25_000);
  expect(await seen()).toEqual([]);
  await obrien.person.press('Connect directly');
  await connected();
  await smith.person.hangUp(obrien.person);
});

test('a network that appears while the call rings stops it', async () => {
  await ring();
  const address = addressOf(smith, 202).replace(/\.\d+(?=\.\d+$)/, '.222');
  const seen = await watch(obrien, address);
  smith.host.run(
    'sh',
    '-c',
    `ip link add wlan0 type veth peer name air && ip address add ${address}/24 dev wlan0 && ip link set air addrgenmode none up && ip link set wlan0 addrgenmode none up`,
  );
  await expectText(smith.person, 'Your network changed, so the direct call was stopped');
  expect(await seen()).toEqual([]);
});
