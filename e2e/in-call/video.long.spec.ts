import { chromium } from '@playwright/test';
import { sabotage } from '../boat/sabotage.ts';
import { Wiretap } from '../boat/wiretap.ts';
import { launchOptions } from '../support/chromium.ts';
import { launchFirefox, PuppeteerPerson } from '../support/firefox.ts';
import { type AnyPage, connect, Domain, expect, Person, test } from '../support/index.ts';
import { inNamespace } from '../support/namespace.ts';
import { expectToSee, received, watchMedia } from './probes.ts';

/** What the longest chain of relays carries without fragments (docs/relay-protocol.md). */
const RELAY_PAYLOAD = 1251;

async function expectSound(page: AnyPage) {
  const { packets } = await received(page, 'audio');
  await expect.poll(async () => (await received(page, 'audio')).packets).toBeGreaterThan(packets + 50);
}

test(
  'video passes between Chromium and Firefox, whichever calls, in packets that fit the relay',
  inNamespace(async (workspace) => {
    const home = await Domain.start(workspace, 'minitrue.org');
    const { args = [], ...options } = launchOptions();
    const [browser, firefox] = await Promise.all([
      chromium.launch({ ...options, args: [...args, '--use-fake-device-for-media-stream=fps=10'] }),
      launchFirefox(workspace),
    ]);
    workspace.defer(() => browser.close());
    const page = await browser.newPage({ permissions: ['microphone', 'camera'] });
    const fox = await firefox.newPage();
    await fox.setViewport({ width: 1040, height: 740 });
    await Promise.all([page.addInitScript(watchMedia), fox.evaluateOnNewDocument(watchMedia)]);
    const [winston, julia] = await Promise.all([
      home.addUser('winston').then((invitation) => Person.join(page, invitation)),
      home.addUser('julia').then((invitation) => PuppeteerPerson.join(fox, invitation)),
    ]);
    const pages: AnyPage[] = [page, fox as AnyPage];

    for (const [caller, callee] of [
      [julia, winston],
      [winston, julia],
    ] as const) {
      await connect(caller, callee);

      // Both at once, which would be glare if they exchanged offers.
      await Promise.all([caller.press('Camera'), callee.press('Camera')]);
      await Promise.all(pages.map((each) => expectToSee(each, 'Their camera')));
      const tapped = new Wiretap(workspace, home).listen(4000);
      await winston.press('Share screen');
      await expectToSee(fox as AnyPage, 'Their screen');
      const longest = (await tapped).map((lengths) => Math.max(...lengths));
      console.log(`The longest packets have ${longest.join(' and ')} bytes`);
      expect(Math.max(...longest)).toBeGreaterThan(1000);
      expect(Math.max(...longest)).toBeLessThanOrEqual(RELAY_PAYLOAD);
      await winston.press('Share screen');

      // Loss makes Firefox step its audio down, by a new description that must keep the video.
      const worker = page.workers().at(-1);
      await worker?.evaluate(sabotage, { loseOneIn: 4 });
      const rate = () =>
        window.connections.at(-1)?.remoteDescription?.sdp.match(/maxaveragebitrate=(\d+)/)?.[1];
      await expect.poll(() => fox.evaluate(rate)).not.toBe('32000');
      await worker?.evaluate(sabotage, {});
      await Promise.all(pages.flatMap((each) => [expectToSee(each, 'Their camera'), expectSound(each)]));

      await julia.press('Camera');
      await expect(page.getByText('Their camera')).toBeHidden();
      await julia.press('Camera');
      await expectToSee(page, 'Their camera');
      await julia.press('Hang up');
      await Promise.all([caller.expectStatus('Ready'), callee.expectStatus('Ready')]);
    }
  }),
);
