/** What two browsers notice when a real store stops under their nodes. */
import { expectConversation } from '../speech/hearing.ts';
import { expect, test } from '../support/index.ts';
import { setUp } from './fixture.ts';
import { signInPeople } from './people.ts';

test('with a store down, a call goes on and a new one fails, until the store is back', async ({
  workspace,
}) => {
  const stage = await setUp(workspace);
  const [{ person: smith }, { person: julia, received }] = await signInPeople(workspace, stage);
  await stage.steer();
  // A first call pins keys, which takes the database.
  await smith.call(julia);
  await expectConversation(smith, julia);
  await smith.hangUp(julia);

  for (const [name, store] of Object.entries(stage.stores)) {
    await smith.call(julia);
    await store.kill();
    for (const node of Object.values(stage.nodes)) await expect.poll(node.health).toBe(`not ready: ${name}`);
    await expectConversation(smith, julia);
    await julia.hangUp(smith);

    const invited = received(/^INVITE /);
    await smith.dial(julia.address);
    await expect(smith.page.getByRole('alert')).toContainText('Your server cannot be reached');
    expect(received(/^INVITE /)).toBe(invited);

    await store.start();
    const started = performance.now();
    for (const node of Object.values(stage.nodes))
      await expect.poll(node.health, { intervals: [50] }).toBe('ok');
    console.log(`Both nodes are well ${Math.round(performance.now() - started)} ms after ${name} is`);
    await expect.poll(() => stage.balancer('show stat')).not.toMatch(/^nodes,.*,DOWN/m);
    await Promise.all([smith.expectStatus('Ready'), julia.expectStatus('Ready')]);
  }
  await smith.call(julia);
  await expectConversation(smith, julia);
});
