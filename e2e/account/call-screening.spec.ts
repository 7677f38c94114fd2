/** Each call here rings out. What the caller and the home see of it must be what they see of one that was heard. */
import { checkbox } from '../call-keys/screen.ts';
import { expect, sharedWorkspace, test } from '../support/index.ts';
import { type Fixture, rowsOf, setUp, written } from './fixture.ts';

const RING_SECONDS = 3;
const workspace = sharedWorkspace();
let stage: Fixture;
/** Each page's SIP responses and API requests, without the repeats that a race between devices brings. */
let wire = new Set<string>();
let rang = new Set<string>();
let unanswered: string[];

test.describe.configure({ mode: 'serial' });

test.beforeAll(async ({ browser }) => {
  stage = await setUp(workspace, browser, {
    ringSeconds: RING_SECONDS,
    async watch(page, who) {
      page.on('websocket', (socket) => {
        const note = ({ payload }: { payload: string | Buffer }) => {
          const status = /^SIP\/2\.0 (\d+).*^CSeq: \d+ INVITE/ms.exec(String(payload))?.[1];
          if (status) wire.add(`${who} ${status}`);
        };
        socket.on('framesent', note).on('framereceived', note);
      });
      page.on('request', (request) => {
        // A revision may have one digit more.
        const size = request.postData()?.replace(/"revision":\d+/, '').length;
        if (who !== 'julia')
          wire.add(`${who} ${request.method()} ${new URL(request.url()).pathname} ${size}`);
      });
      await page.exposeFunction('rang', () => void rang.add(who));
      await page.addInitScript(`new MutationObserver(() => {
        if (document.querySelector('[role=status]')?.textContent === 'Incoming call') rang();
      }).observe(document, { subtree: true, childList: true, characterData: true })`);
    },
  });
  for (const device of [stage.winston, stage.laptop]) {
    await device.tab('Settings').click();
    await device.press('Manage');
    await expect(rowsOf(device).filter({ hasText: 'This device' })).toContainText('Chrome');
    await device.page.waitForLoadState('networkidle');
  }
});

async function ringOut(status = 'Ready') {
  const { winston, laptop, julia } = stage;
  // A page fetches some things only for its first call.
  for (const device of [winston, laptop]) {
    const started = ['inbox', 'device-news'].map((route) => device.page.waitForResponse(`**/${route}`));
    await Promise.all([device.page.reload({ waitUntil: 'networkidle' }), ...started]);
    await device.expectStatus(status);
  }
  [wire, rang] = [new Set(), new Set()];
  const start = Date.now();
  await written([winston, laptop], () => julia.dial(winston.address));
  await expect(julia.page.getByRole('alert')).toContainText('Nobody answered');
  expect(Date.now() - start).toBeGreaterThan(RING_SECONDS * 1000);
  return { wire: [...wire].sort(), rang: [...rang].sort() };
}

test('a call that nobody takes rings both devices, and is missed once', async () => {
  const { wire, rang } = await ringOut();
  expect(rang).toEqual(['laptop', 'winston']);
  expect(wire).toEqual(expect.arrayContaining(['julia 180', 'julia 408', 'laptop 180', 'winston 487']));
  // The home might have to fetch the caller's document, which would show the caller that somebody is there.
  expect(wire.join()).not.toContain('/domains/');
  unanswered = wire;
  for (const device of [stage.winston, stage.laptop])
    await expect(device.tab('History')).toHaveAccessibleName('History 1 missed');
});

test('do not disturb, set on one device, silences both and looks like no answer', async () => {
  const { winston, laptop } = stage;
  await written([winston], () => winston.press('Do not disturb'));
  await winston.expectStatus('Do not disturb');
  expect(await ringOut('Do not disturb')).toEqual({ wire: unanswered, rang: [] });
  await laptop.expectStatus('Do not disturb');
  await laptop.tab('History').click();
  await expect(rowsOf(laptop)).toHaveText([/Missed, did not ring/, /Missed/]);
});

test('refusing hidden callers looks like no answer', async () => {
  const { winston } = stage;
  await winston.tab('Settings').click();
  await checkbox(winston, 'Refuse hidden callers').check();
  await written([winston], () => checkbox(winston, 'Do not disturb').uncheck());
  expect(await ringOut()).toEqual({ wire: unanswered, rang: [] });
});

test('a caller who shows their name gets past that, until they are blocked, which looks like no answer', async () => {
  const { winston, laptop, julia } = stage;
  await checkbox(julia, 'Show my name').check();
  await julia.dial(winston.address);
  await written([winston, laptop], () => winston.press('Decline'));
  expect([...wire]).toContain('julia 603');

  await winston.tab('History').click();
  await rowsOf(winston).first().getByRole('button', { name: 'Declined' }).click();
  await written([winston], () => winston.press('Block'));
  expect(await ringOut()).toEqual({ wire: unanswered, rang: [] });
  await laptop.tab('History').click();
  await expect(rowsOf(laptop)).toHaveText([/julia.*Declined/, /Hidden/, /Hidden/, /Hidden/]);
});
