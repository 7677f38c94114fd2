/** A browser and real desk phones: baresip at the same domain, and baresip behind an ordinary domain's Kamailio. */
import { execFileSync } from 'node:child_process';
import { chromium } from '@playwright/test';
import { tapWebSockets } from '../privacy/traffic.ts';
import { expectToHear, OTHER_SPEECH, SAME_SPEECH } from '../speech/hearing.ts';
import { SAMPLE_RATE, similarityTo } from '../speech/similarity.ts';
import { VOICES } from '../speech/voices.ts';
import { checkScreen } from '../support/axe.ts';
import { launchOptions } from '../support/chromium.ts';
import { Domain, expect, Person, requireProgram, test } from '../support/index.ts';
import { inNamespace, NAMESPACE_ADDRESS } from '../support/namespace.ts';
import { Baresip } from './baresip.ts';
import { fromManual } from './manual.ts';
import { startOrdinaryDomain } from './ordinary.ts';

const [BROWSER, PHONE] = [VOICES.caller, VOICES.callee];

async function expectSpeechBothWays({ page }: Person, phone: Baresip): Promise<void> {
  const [likeBrowser, likePhone] = [similarityTo(BROWSER.samples), similarityTo(PHONE.samples)];
  await expectToHear(page, { other: PHONE, own: BROWSER });
  await expect(async () => {
    const heard = await phone.heard();
    expect(heard.length, 'samples that baresip decoded').toBeGreaterThan(2 * SAMPLE_RATE);
    expect(likeBrowser(heard), "likeness to the browser's speech").toBeGreaterThan(SAME_SPEECH);
    expect(likePhone(heard), "likeness to baresip's own speech").toBeLessThan(OTHER_SPEECH);
  }).toPass({ timeout: 30_000 });
}

test(
  'a browser talks with baresip, and with an ordinary SIP domain',
  { tag: '@long' },
  inNamespace(async (workspace) => {
    // baresip's packets to the relay, which is on loopback, must come from the address that it offers.
    execFileSync(
      requireProgram('ip'),
      `route replace local 127.0.0.1 dev lo table local src ${NAMESPACE_ADDRESS}`.split(' '),
    );
    const domain = await Domain.init(workspace, 'minitrue.test');
    const ordinary = await startOrdinaryDomain(workspace, domain);
    const options = launchOptions(BROWSER.file);
    // With loopback as a second interface the browser has a second relayed port, which baresip cannot learn.
    const args = options.args?.filter((flag) => !flag.includes('allow-loopback'));
    const browser = await chromium.launch({ ...options, args });
    workspace.defer(() => browser.close());
    const page = await (await browser.newContext({ permissions: ['microphone'] })).newPage();
    const frames = tapWebSockets(page);
    await domain.start([], {
      SOTTO_RELAY_PERMITTED_PEERS: NAMESPACE_ADDRESS,
      SOTTO_ORDINARY_CALL: ordinary.name,
      SOTTO_ORDINARY_ACCEPT: ordinary.name,
      SOTTO_ORDINARY_RESOLVERS: `127.0.0.1:${ordinary.ports.dns}`,
      SOTTO_ORDINARY_PERMITTED_ADDRESSES: '127.0.0.1',
      SOTTO_ORDINARY_CA: ordinary.caFile,
    });

    const account = await fromManual('interop.md', '~/.baresip/accounts');
    const accountAt = (address: string, server: string, password: string) =>
      account
        .replace('julia@example.org', address)
        .replace(/(?<=outbound=")[^"]+/, server)
        .replace('PASSWORD', password);
    async function startDeskPhone() {
      const { address } = await domain.addUser('julia');
      const own = accountAt(
        address,
        `sip:127.0.0.1:${domain.ports.sips};transport=tls`,
        (await domain.addDevice('julia')).password,
      );
      return Baresip.start(workspace, own, domain.caFile, PHONE);
    }
    const foreign = accountAt(
      `parsons@${ordinary.name}`,
      `sip:127.0.0.1:${ordinary.ports.tcp};transport=tcp`,
      'none',
    );
    const [julia, parsons, winston] = await Promise.all([
      startDeskPhone(),
      Baresip.start(workspace, foreign, ordinary.caFile, PHONE),
      domain.addUser('winston').then((invitation) => Person.join(page, invitation)),
    ]);
    const tick = (name: string) => page.getByRole('checkbox', { name }).check();

    async function connected() {
      await winston.expectStatus('Connected');
      await expect(page.getByText('Not end-to-end encrypted', { exact: true })).toBeVisible();
      const description = frames.findLast(
        (frame) => frame.includes('a=candidate') && /^User-Agent: Sotto/m.test(frame),
      );
      expect(description?.match(/typ \w+/g), "the browser's candidates").toEqual(['typ relay']);
    }
    async function expectTones(phone: Baresip, tones: string) {
      await expect
        .poll(() =>
          phone
            .events('CALL_DTMF_START')
            .map(({ param }) => param)
            .join(''),
        )
        .toBe(tones);
    }

    await test.step('the browser calls baresip, and presses keys', async () => {
      await tick('Desk phone');
      await winston.dial('julia');
      expect((await julia.expect('CALL_INCOMING')).peeruri).toMatch(/^sip:~[\w-]+@minitrue\.test$/);
      julia.command('accept');
      await connected();
      await expectSpeechBothWays(winston, julia);
      await winston.button('Keypad').press('Enter');
      await page.keyboard.type('19*');
      await winston.press('Hash');
      await expectTones(julia, '19*#');
      await checkScreen(page, 'keypad');
      await winston.hangUp();
      await julia.closed();
    });

    await test.step('baresip calls the browser', async () => {
      julia.command('dial', `sip:${winston.address}`);
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('julia@minitrue.test');
      await winston.answer();
      await connected();
      await expectSpeechBothWays(winston, julia);
      await winston.press('Keypad');
      await winston.press('7');
      await expectTones(julia, '7');
      julia.command('hangup');
      await winston.expectStatus('Ready');
    });

    const address = `parsons@${ordinary.name}`;
    const heardOfSotto = () => ordinary.messages().filter((message) => message.includes(domain.name));
    await test.step("without the person's choice, nothing reaches an ordinary domain", async () => {
      await tick('Desk phone');
      await winston.dial(address);
      await expect(page.getByText('That domain cannot be reached')).toBeVisible();
      expect(heardOfSotto()).toEqual([]);
    });

    await test.step('by that choice, it is called in PrivaSIP-1 at its second SRV record', async () => {
      await tick('Desk phone');
      await tick('On an ordinary SIP server');
      await checkScreen(page, 'ordinary');
      await winston.dial(address);
      await parsons.expect('CALL_INCOMING');
      parsons.command('accept');
      await connected();
      await expect(page.locator('dd').first()).toHaveText('privasip1-ecies');
      await winston.hangUp();
      await parsons.closed();
      expect(heardOfSotto()[0]).toMatch(
        /^INVITE sip:parsons@airstrip\.test .*Via: SIP\/2\.0\/TLS .*From: <sip:~/s,
      );
      expect(heardOfSotto().join()).not.toContain('winston');
    });

    await test.step('it calls the browser, which says that the origin is unverified', async () => {
      parsons.command('dial', `sip:${winston.address}`);
      await expect(page.getByText('Unverified: anyone could claim this origin')).toBeVisible();
      await winston.answer();
      await connected();
      await winston.hangUp();
      await parsons.closed();
    });
  }),
);
