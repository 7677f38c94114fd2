import { expectConversation } from '../speech/hearing.ts';
import { SAMPLE_RATE } from '../speech/similarity.ts';
import { speak } from '../speech/speak.ts';
import { VOICES } from '../speech/voices.ts';
import { startDemo } from '../support/demo.ts';
import { launchFirefox, PuppeteerPerson } from '../support/firefox.ts';
import { connect, expect, test } from '../support/index.ts';
import { inNamespace, NAMESPACE_ADDRESS } from '../support/namespace.ts';
import { launchSpeaker } from './browser.ts';
import { candidatesIn, uniformCandidate } from './find-address.ts';

const DEMO_EXIT = '127.0.0.13';

test(
  "Firefox calls through the demo's chain, and its offer shows only the exit",
  inNamespace(async (workspace) => {
    // Firefox comes first: if it is missing, the test is skipped at once, and a demo that was still starting would stay.
    const firefox = await launchFirefox(workspace);
    const { users } = await startDemo(workspace);
    const page = await firefox.newPage();
    await page.evaluateOnNewDocument(speak, { samples: VOICES.caller.samples, sampleRate: SAMPLE_RATE });
    const [smith, { person: obrien, frames }] = await Promise.all([
      PuppeteerPerson.join(page, users[0]),
      launchSpeaker(workspace, users[1], VOICES.callee),
    ]);

    await connect(smith, obrien);
    await expectConversation(smith, obrien);

    const offer = frames.find((frame) => frame.startsWith('INVITE')) ?? '';
    expect(offer).toContain('o=mozilla');
    expect(candidatesIn([offer])).toEqual([uniformCandidate(DEMO_EXIT)]);
    for (const hidden of [NAMESPACE_ADDRESS, '127.0.0.11']) expect(offer).not.toContain(hidden);
  }),
);
