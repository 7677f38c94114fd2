/** `npm start -- --lan` runs `sotto start --lan`. */
import { expectConversation } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, type Invitation, test } from '../support/index.ts';
import { launchBrowserOn, pathOf } from './browser.ts';
import { findAddress } from './find-address.ts';
import { Region } from './lab.ts';

interface Started {
  url: string;
  lanUrl: string;
  users: [Invitation, Invitation];
}

test('with --lan, a browser on another host has a relayed call over HTTPS', { tag: '@long' }, async ({
  workspace,
}) => {
  const region = new Region(workspace);
  const [laptop, phone] = [region.host(), region.host()];
  const { ready } = await laptop.sotto<Started>('start', '--lan', '--data', await workspace.folder());
  const { url, lanUrl, users } = ready;
  expect(lanUrl).toBe(`https://${laptop.address}:8443`);
  const [alice, bob] = await Promise.all([
    launchBrowserOn(workspace, laptop, users[0], VOICES.caller),
    launchBrowserOn(
      workspace,
      phone,
      { ...users[1], inviteUrl: users[1].inviteUrl.replace(url, lanUrl) },
      VOICES.callee,
    ),
  ]);

  await alice.person.call(bob.person);
  await expectConversation(alice.person, bob.person);
  for (const { person } of [alice, bob]) {
    expect((await pathOf(person.page)).local).toMatchObject({ relayProtocol: 'udp' });
    await expect(person.page.getByText('One relay hides your IP address')).toBeVisible();
  }
  expect(findAddress(laptop.address, bob.frames.join(''))).not.toEqual([]);
  expect(findAddress(phone.address, alice.frames.join(''))).toEqual([]);
});
