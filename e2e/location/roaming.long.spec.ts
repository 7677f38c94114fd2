/** The paper's route optimization: a user far from home talks through a relay near them, not one at home. */
import { setTimeout as sleep } from 'node:timers/promises';
import { VOICES } from '../speech/voices.ts';
import { expect, test } from '../support/index.ts';
import { type BrowserOnHost, launchBrowserOn, pathOf } from './browser.ts';
import { type Host, Region } from './lab.ts';
import { Home } from './operator.ts';

/** One way, in milliseconds, between where the user is, their home and the exit. */
const DELAYS = { awayToExit: 15, awayToHome: 45, homeToExit: 35 };
const SAMPLES = 11;
const MARGIN_MS = 5;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

/** Bare UDP, with no relay and no browser. */
async function bestRoundTrip(from: Host, to: Host): Promise<number> {
  const open = "const socket = require('dgram').createSocket('udp4');";
  const echo = to.spawn(
    process.execPath,
    '-e',
    `${open} socket.on('message', (data, { port, address }) => socket.send(data, port, address));
     socket.bind(7, () => console.log('ready'));`,
  );
  await echo.ready(() => echo.stdout);
  const times = from.run(
    process.execPath,
    '-e',
    `${open} let left = ${SAMPLES};
     const ask = () => socket.send(String(performance.now()), 7, '${to.address}');
     socket.on('message', (sent) => (console.log(String(performance.now() - sent)), --left ? ask() : process.exit()));
     setTimeout(() => process.exit(1), 10000);
     ask();`,
  );
  await echo.stop();
  return median(times.trim().split('\n').map(Number));
}

/** As the caller's browser measures it with ICE's checks, to the callee and back, while both speak. */
async function callRoundTrip({ person }: BrowserOnHost, callee: BrowserOnHost) {
  await person.call(callee.person);
  const times = new Map<number, number>();
  await sleep(3000);
  for (let polls = 0; times.size < SAMPLES && polls < 200; polls++) {
    const { pair } = await pathOf(person.page);
    times.set(pair.responsesReceived, pair.currentRoundTripTime * 1000);
    await sleep(700);
  }
  const { url } = (await pathOf(person.page)).local;
  await person.hangUp(callee.person);
  return { url, milliseconds: median([...times.values()]) };
}

test(`a roaming user's round trip is within ${MARGIN_MS} ms of the best path to the exit`, async ({
  workspace,
}) => {
  const [away, atHome, atExit] = [1, 2, 3].map((index) => new Region(workspace, index)) as [
    Region,
    Region,
    Region,
  ];
  await away.connect(atExit, DELAYS.awayToExit);
  await away.connect(atHome, DELAYS.awayToHome);
  await atHome.connect(atExit, DELAYS.homeToExit);

  // The callee is next to the exit, so all of the delay is the caller's.
  const home = await Home.start(workspace, 'minitrue.test', atHome.host(), 'roles = ["access"]');
  const add = async (name: string, region: Region, ...options: string[]) =>
    (await home.addRelay(name, region.host(), ...options))();
  const exit = await add('exit', atExit, '--roles', 'exit');
  await add('middle', atExit, '--roles', 'middle');
  const beside = await add('callee', atExit, '--link', 'middle');
  const near = await add('near', away, '--link', `middle=${DELAYS.awayToExit},home=${DELAYS.awayToHome}`);
  await home.domain.run('relay', 'link', 'home', 'middle', '--cost', `${DELAYS.homeToExit}`);
  for (const name of ['home', 'near', 'callee']) await home.untilReaches(name, 'exit');
  const smith = await launchBrowserOn(
    workspace,
    away.host(),
    await home.domain.addUser('smith'),
    VOICES.caller,
  );
  const julia = await launchBrowserOn(
    workspace,
    atExit.host(),
    await home.domain.addUser('julia'),
    VOICES.callee,
  );

  const best = await bestRoundTrip(smith.host, exit.host);
  const roaming = await callRoundTrip(smith, julia);
  // The callee's relay, too, would answer sooner than the one at home.
  smith.host.block(...[near, beside].map(({ host }) => `ip saddr ${host.address}`));
  const detour = await callRoundTrip(smith, julia);
  console.log(
    `round trip: best path ${best.toFixed(1)} ms, through the nearest relay ${roaming.milliseconds.toFixed(1)} ms, ` +
      `through the relay at home ${detour.milliseconds.toFixed(1)} ms`,
  );

  expect(roaming.url).toContain(near.host.address);
  expect(detour.url).toContain(home.host.address);
  expect(roaming.milliseconds - best).toBeLessThan(MARGIN_MS);
  expect(detour.milliseconds).toBeGreaterThan(2 * (DELAYS.awayToHome + DELAYS.homeToExit) - MARGIN_MS);
});
