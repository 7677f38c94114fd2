/** `npm run check:install` runs this on an installed copy. Otherwise it runs on the checkout's build. */
import { launchSpeaker } from '../location/browser.ts';
import { expectToHear } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { Domain, expect, sottoDaemon, test } from '../support/index.ts';

test('the product carries a relayed call, and the doctor finds it well', async ({ workspace }) => {
  const domain = await Domain.start(workspace, 'minitrue.test');
  expect(domain.logs).not.toContain('addon is not built');
  const [{ person: smith }, { person: julia }] = [
    await launchSpeaker(workspace, await domain.addUser('smith'), VOICES.caller),
    await launchSpeaker(workspace, await domain.addUser('julia'), VOICES.callee),
  ];
  await smith.call(julia);
  await expectToHear(julia.page, { other: VOICES.caller, own: VOICES.callee });
  await smith.hangUp(julia);
  expect(await domain.run('doctor')).toContainEqual(
    expect.objectContaining({ check: 'relays', state: 'ok' }),
  );

  // The ACME client is loaded only for an order, here from a port of this test's own on which nothing listens.
  await domain.stop();
  const server = sottoDaemon(['serve', '--data', domain.data], {
    SOTTO_PUBLIC_HOST: domain.name,
    SOTTO_PUBLIC_BIND: '127.0.0.1',
    SOTTO_ACME_DIRECTORY: `https://127.0.0.1:${domain.ports.http + 20}/dir`,
  });
  workspace.defer(() => server.stop());
  await expect.poll(() => server.output).toContain('gave no certificate: connect ECONNREFUSED');
});
