/** How soon a dead node's users can be called again. */
import { expect, test } from '../support/index.ts';
import { setUp } from './fixture.ts';
import { REGISTERED, signInPeople } from './people.ts';

const ROUNDS = 3;
const PROMISED_MS = 10_000;

test("after SIGKILL, a node's user is rung again within 10 s", async ({ workspace }) => {
  const stage = await setUp(workspace);
  const [smith, julia] = await signInPeople(workspace, stage);
  const { home } = stage.nodes;
  for (let round = 0; round < ROUNDS; round++) {
    await stage.steer('home');
    await smith.person.page.reload();
    await smith.person.expectStatus('Ready');
    await stage.steer();

    const before = smith.received(REGISTERED);
    const struck = performance.now();
    await home.daemon.kill();
    await expect.poll(() => smith.received(REGISTERED), { intervals: [20] }).toBeGreaterThan(before);
    const registered = Math.round(performance.now() - struck);
    await julia.person.dial(smith.person.address);
    await smith.person.button('Answer').waitFor();
    const rung = Math.round(performance.now() - struck);
    console.log(`Registered after ${registered} ms, rung after ${rung} ms`);
    expect.soft(rung).toBeLessThan(PROMISED_MS);
    await julia.person.hangUp(smith.person);

    await home.start();
    await expect.poll(() => stage.balancer('show stat')).toMatch(/^nodes,home,.*,(UP|DRAIN),/m);
  }
});
