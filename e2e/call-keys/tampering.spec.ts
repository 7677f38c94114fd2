/** The test plays a bad home on each browser's WebSocket, in a mode whose target does not bind the offer. */
import type { Page } from '@playwright/test';
import { kindOf } from '../privacy/traffic.ts';
import { Domain, expect, Person, sharedWorkspace, test } from '../support/index.ts';
import { checkbox, expectAlert, expectText } from './screen.ts';

type Rewrite = (message: string) => string;

/** One browser's leg. It rewrites what the browser receives, and can send it messages of its own. */
class Leg {
  rewrite: Rewrite = (message) => message;
  inject: (message: string) => void = () => {};
  readonly received: string[] = [];
  readonly sent: string[] = [];

  async sitOn(page: Page): Promise<void> {
    await page.routeWebSocket('**/sip', (browser) => {
      const server = browser.connectToServer();
      this.inject = (message) => browser.send(withLength(message));
      server.onMessage((message) => {
        this.received.push(String(message));
        this.inject(this.rewrite(String(message)));
      });
      browser.onMessage((message) => {
        this.sent.push(String(message));
        server.send(message);
      });
    });
  }
}

const withLength: Rewrite = (message) =>
  message.replace(/(?<=^Content-Length: )\d+/im, String(message.length - message.indexOf('\r\n\r\n') - 4));
const swapFingerprint: Rewrite = (message) =>
  message.replace(/(?<=a=fingerprint:sha-256 ).*/g, Array(32).fill('5A').join(':'));
const stripLayer: Rewrite = (message) => message.replace(/^a=sotto-.*\r\n/gm, '');
const header = (message: string, name: string) => new RegExp(`^${name}: .*`, 'im').exec(message)?.[0];

const workspace = sharedWorkspace();
const legs = { caller: new Leg(), callee: new Leg() };
let winston: Person;
let julia: Person;

test.beforeAll(async ({ browser }) => {
  const home = await Domain.start(workspace, 'minitrue.org');
  const context = await browser.newContext();
  workspace.defer(() => context.close());
  async function join(user: string, leg: Leg) {
    const page = await context.newPage();
    await leg.sitOn(page);
    return Person.join(page, await home.addUser(user));
  }
  [winston, julia] = await Promise.all([join('winston', legs.caller), join('julia', legs.callee)]);
  await winston.chooseMode('privasip1-ecies');
});

test.afterEach(async () => {
  await Promise.all([winston.expectStatus('Ready'), julia.expectStatus('Ready')]);
  for (const leg of Object.values(legs)) {
    leg.rewrite = (message) => message;
    leg.sent.length = 0;
  }
});

/** A call that was connected, however briefly, leaves its duration in the notice. */
const expectNeverConnected = async ({ page }: Person) => {
  await expect(page.getByRole('alert')).toContainText('Call ended');
  await expect(page.getByRole('alert')).not.toContainText(/\d:\d\d/);
};

for (const [what, rewrite] of [
  ['an offer with another fingerprint', swapFingerprint],
  [
    'a hello under another target',
    (message) => message.replace(/^To: <sip:[^@]*/m, 'To: <sip:~another-target'),
  ],
] satisfies [string, Rewrite][]) {
  test(`${what} is never heard, and on the wire is a call that nobody answers`, async () => {
    const responses = () => legs.callee.sent.map(kindOf).filter((kind) => kind.endsWith(' INVITE'));
    legs.callee.rewrite = rewrite;
    await winston.dial('julia');
    await expect.poll(responses).toContain('180 INVITE');
    await winston.hangUp();
    await expect.poll(responses).toEqual(['100 INVITE', '180 INVITE', '487 INVITE']);
    await expect(julia.page.getByRole('alert')).toHaveCount(0);
  });
}

for (const [what, rewrite, warning] of [
  ['another fingerprint', swapFingerprint, 'tampered with'],
  ['no layer', stripLayer, 'without end-to-end encryption'],
] as const) {
  test(`an answer with ${what} ends the call`, async () => {
    legs.caller.rewrite = rewrite;
    await winston.dial('julia');
    await julia.answer();
    await expectAlert(winston, warning);
    await expectNeverConnected(julia);
  });
}

test('an offer without end-to-end encryption rings with a warning, and answering it gives no call', async () => {
  legs.callee.rewrite = stripLayer;
  await winston.dial('julia');
  await expectText(julia, 'Not end-to-end encrypted');
  await julia.answer();
  await expectAlert(winston, 'without end-to-end encryption');
  await expectNeverConnected(julia);
});

test('a re-INVITE is taken with the sealed fingerprint, and ends the call with another', async () => {
  await checkbox(winston, 'Show my name').check();
  await winston.call(julia);
  const { received, sent, inject } = legs.callee;
  const invite = received.findLast((message) => kindOf(message) === 'INVITE') ?? '';
  const to = header(sent.find((message) => kindOf(message) === '200 INVITE') ?? '', 'To') ?? '';
  const inDialog = (cseq: number, method: string) =>
    stripLayer(invite)
      .replace(/^INVITE/, method)
      .replace(/^To: .*/m, to)
      .replace(/^CSeq: .*/m, `CSeq: ${cseq} ${method}`)
      .replace('z9hG4bK', `z9hG4bK${method}${cseq}`);

  inject(inDialog(2, 'INVITE'));
  await expect
    .poll(() => sent.filter((message) => kindOf(message) === '200 INVITE').map((one) => header(one, 'CSeq')))
    .toContain('CSeq: 2 INVITE');
  inject(
    inDialog(2, 'ACK')
      .replace(/^Content-Type:.*\r\n/im, '')
      .replace(/(?<=\r\n\r\n).*/s, ''),
  );
  await julia.expectStatus('Connected');

  inject(swapFingerprint(inDialog(3, 'INVITE')));
  await expectAlert(julia, 'tampered with');
});

test("a call in a pinned contact's name, without end-to-end encryption, cannot be answered", async () => {
  legs.callee.rewrite = (message) => stripLayer(message).replace(/^From: <sip:[^@]*/m, 'From: <sip:winston');
  await winston.dial('julia');
  await expectAlert(julia, 'lacks the key that you know');
  await expect(julia.button('Answer')).toHaveCount(0);
  await julia.press('Decline');
});
