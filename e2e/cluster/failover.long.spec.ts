/** How soon a dead node's users can be called again, and real stores that stop during a call. */
import { expect, sharedWorkspace, test } from '../support/index.ts';
import { expectBothToHear, REGISTERED, type Subscriber, seatPeople } from './people.ts';
import { type NodeName, type Stage, setStage } from './stage.ts';

const ROUNDS = 4;
const PROMISED_MS = 10_000;

const workspace = sharedWorkspace();
let stage: Stage;
let smith: Subscriber;
let julia: Subscriber;
test.beforeAll(async () => {
  stage = await setStage(workspace);
  [smith, julia] = await seatPeople(workspace, stage);
  await stage.steer();
});

const untilUp = (node: NodeName) =>
  expect.poll(() => stage.balancer('show stat')).toMatch(new RegExp(`^nodes,${node},.*,(UP|DRAIN),`, 'm'));

test('a call goes on while either store is down, and new ones work when it is back', async () => {
  for (const [name, store] of Object.entries(stage.stores)) {
    await smith.person.call(julia.person);
    await store.kill();
    for (const node of Object.values(stage.nodes)) await expect.poll(node.health).toBe(`not ready: ${name}`);
    await expectBothToHear(smith.person, julia.person);
    await julia.person.hangUp(smith.person);

    await store.start();
    const started = performance.now();
    for (const node of Object.values(stage.nodes))
      await expect.poll(node.health, { intervals: [50] }).toBe('ok');
    console.log(`Both nodes are well ${Math.round(performance.now() - started)} ms after ${name} is`);
    await Promise.all([untilUp('home'), untilUp('east')]);
  }
  await smith.person.call(julia.person);
  await smith.person.hangUp(julia.person);
});

for (const [signal, rounds] of [
  ['SIGKILL', ROUNDS],
  ['SIGSTOP', ROUNDS / 2],
] as const) {
  test(`after ${signal}, a node's user is rung again within 10 s`, async () => {
    const { home } = stage.nodes;
    for (let round = 0; round < rounds; round++) {
      await stage.steer('home');
      await smith.person.page.reload();
      await smith.person.expectStatus('Ready');
      await stage.steer();

      const before = smith.received(REGISTERED);
      const struck = performance.now();
      home.daemon.signal(signal);
      await expect.poll(() => smith.received(REGISTERED), { intervals: [20] }).toBeGreaterThan(before);
      const registered = Math.round(performance.now() - struck);
      await julia.person.dial(smith.person.address);
      await smith.person.button('Answer').waitFor();
      const rung = Math.round(performance.now() - struck);
      console.log(`${signal}: registered after ${registered} ms, rung after ${rung} ms`);
      expect.soft(rung).toBeLessThan(PROMISED_MS);
      await julia.person.hangUp(smith.person);

      await home.daemon.kill();
      await home.start();
      await untilUp('home');
    }
  });
}
