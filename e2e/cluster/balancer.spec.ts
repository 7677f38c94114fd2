/** Two nodes behind HAProxy, and one call that goes through all that can happen to it. */
import { expectConversation } from '../speech/hearing.ts';
import { expect, test } from '../support/index.ts';
import { setUp } from './fixture.ts';
import { REGISTERED, signInPeople } from './people.ts';
import { strangerCalling } from './stranger.ts';

const INVITED = /^INVITE /;
const MOVED = /^SIP\/2.0 200 .*^CSeq: \d+ OPTIONS/ms;

test('two nodes serve one domain, and its calls outlive one of them', { tag: '@long' }, async ({
  workspace,
}) => {
  const stage = await setUp(workspace);
  const [smith, julia] = await signInPeople(workspace, stage);

  await test.step('a target that one node has spent is refused by the other', async () => {
    const call = await strangerCalling(stage, 'julia');
    await stage.steer('home');
    const first = await call();
    await expect.poll(() => julia.received(INVITED)).toBe(1);
    first.hangUp();
    await stage.steer('east');
    const second = await call();
    second.hangUp();
    expect(second.status).toBe(480);
    expect(julia.received(INVITED)).toBe(1);
    await julia.person.expectStatus('Ready');
  });

  await test.step('users on different nodes call each other', () => smith.person.call(julia.person));

  await test.step('a tab that reconnects finds the node that has its call', async () => {
    const registered = smith.received(REGISTERED);
    await stage.balancer('shutdown sessions server nodes/home');
    await expect.poll(() => smith.received(MOVED)).toBe(1);
    await expect.poll(() => smith.received(REGISTERED)).toBeGreaterThan(registered);
    await stage.steer();
  });

  await test.step('when a node is killed, its call goes on, and can be hung up', async () => {
    const registered = smith.received(REGISTERED);
    await stage.nodes.home.daemon.kill();
    await expect.poll(() => smith.received(REGISTERED)).toBeGreaterThan(registered);
    await expectConversation(smith.person, julia.person);
    await smith.person.hangUp(julia.person);
  });

  await test.step('its user is reachable at the other', async () => {
    await julia.person.call(smith.person);
    await julia.person.hangUp(smith.person);
  });

  expect(stage.output()).not.toMatch(/smith|julia/);
});
