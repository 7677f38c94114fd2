/** PrivaSIP's table 1: the time to prepare an INVITE. */
import type { Browser } from 'playwright-core';
import { type DeviceCredentials, ROUTES } from '../../shared/api/home.ts';
import { DOCUMENT_PATH } from '../../shared/federation/domain-document.ts';
import { MODES, type Mode } from '../../shared/sealed-id/modes.ts';
import { openFixture } from '../chromium.ts';
import { ask, type Home } from '../generator/home.ts';
import { OFFER } from '../generator/offer.ts';
import type { TestSetup } from '../generator/setup.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { interleave, mean, ratio, summarize } from '../statistics.ts';
import type { Answers, InvitePage } from './page-api.ts';
import { type ClientResult, type InviteRow, SPEEDS } from './result.ts';
import { THROTTLE, throttleOf } from './throttle.ts';

const SIZES = { full: { rounds: 20, each: 50, warmUp: 200 }, quick: { rounds: 5, each: 20, warmUp: 50 } };

async function answersOf(home: Home): Promise<Answers> {
  const credentials = home.devices[0] as DeviceCredentials;
  return {
    credentials,
    service: await ask(home, ROUTES.service),
    document: await ask(home, DOCUMENT_PATH),
    tickets: await ask(home, ROUTES.tickets, credentials),
    offer: OFFER,
  };
}

export async function measureInvites(
  setup: TestSetup,
  browser: Browser,
  home: Home,
  { quick, progress }: ScenarioOptions,
): Promise<Pick<ClientResult, 'invites' | 'throttle'>> {
  const { rounds, each, warmUp } = quick ? SIZES.quick : SIZES.full;
  const { page, stage } = await openFixture<InvitePage>(setup, browser, 'client/page/invite.html');
  const setSpeed = await throttleOf(page);
  const prepare = (mode: Mode, count: number) =>
    stage.evaluate((own, job) => own.prepare(job.mode, job.count), { mode, count });
  const calibrate = () => stage.evaluate((own) => own.calibrate());

  await stage.evaluate((own, answers) => own.load(answers), await answersOf(home));
  for (const mode of MODES) await prepare(mode, warmUp);
  await calibrate();

  const invites: InviteRow[] = [];
  for (const speed of SPEEDS) {
    await setSpeed(speed);
    const delays = await interleave(MODES, rounds, (mode, round) => {
      progress(`INVITEs at ${speed} speed, round ${round + 1} of ${rounds}`);
      return prepare(mode, each);
    });
    const plain = delays.get('plain') ?? [];
    for (const [mode, all] of delays) {
      invites.push({
        speed,
        mode,
        delayMs: summarize(all.flat()),
        ratio: ratio(all.map(mean), plain.map(mean)),
      });
    }
  }

  progress('What the throttle reaches');
  const probes = await interleave(SPEEDS, rounds, (speed) => setSpeed(speed).then(calibrate));
  const slowing = (work: 'script' | 'webCrypto') => {
    const [full = [], throttled = []] = SPEEDS.map((speed) => probes.get(speed)?.map((times) => times[work]));
    return ratio(throttled, full);
  };
  await page.close();
  return {
    invites,
    throttle: { asked: THROTTLE, script: slowing('script'), webCrypto: slowing('webCrypto') },
  };
}
