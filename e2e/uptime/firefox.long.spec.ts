import { keepCallConnection, launchSpeaker } from '../location/browser.ts';
import { SAMPLE_RATE } from '../speech/similarity.ts';
import { speak } from '../speech/speak.ts';
import { VOICES } from '../speech/voices.ts';
import { launchFirefox, PuppeteerPerson } from '../support/firefox.ts';
import { connect, Domain, test } from '../support/index.ts';
import { inNamespace } from '../support/namespace.ts';
import { survive } from './gap.ts';
import { Network } from './network.ts';

test(
  'Firefox keeps its call over a change of network, as caller and as callee',
  inNamespace(async (workspace) => {
    const [home, firefox] = await Promise.all([
      Domain.start(workspace, 'minitrue.org'),
      launchFirefox(workspace),
    ]);
    const network = await Network.before(workspace, home);
    const page = await firefox.newPage();
    await page.evaluateOnNewDocument(speak, { samples: VOICES.caller.samples, sampleRate: SAMPLE_RATE });
    const [{ address, inviteUrl }, other] = [await home.addUser('winston'), await home.addUser('julia')];
    const [winston, { person: julia }] = await Promise.all([
      PuppeteerPerson.join(page, { address, inviteUrl: network.via(inviteUrl) }),
      launchSpeaker(workspace, other, VOICES.callee),
    ]);
    await julia.page.evaluate(keepCallConnection);

    for (const [caller, callee] of [
      [winston, julia],
      [julia, winston],
    ] as const) {
      await connect(caller, callee);
      const seconds = await survive([julia.page], () => network.change());
      console.log(`Firefox as ${caller === winston ? 'caller' : 'callee'}: ${seconds.toFixed(1)} s`);
      await winston.expectStatus('Connected');
      await julia.hangUp();
      await winston.expectStatus('Ready');
    }
  }),
);
