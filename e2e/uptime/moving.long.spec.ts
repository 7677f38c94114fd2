/** Changes of network in the kernel, over TLS, between browsers that are 40 ms of round trip from their homes. */
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowserOn } from '../location/browser.ts';
import { Region } from '../location/lab.ts';
import { Home } from '../location/operator.ts';
import { expectConversation } from '../speech/hearing.ts';
import { VOICES } from '../speech/voices.ts';
import { expect, test } from '../support/index.ts';
import { survive } from './gap.ts';

const ONE_WAY_MS = 20;
const OUTAGE_MS = 10_000;
const TARGET_SECONDS = 5;

test('within 5 s of each change of network, the same call goes on', async ({ workspace }) => {
  const [street, centre] = [new Region(workspace, 84), new Region(workspace, 85)];
  await street.connect(centre, ONE_WAY_MS);
  const hosts = [street.host(), street.host()] as const;
  const [here, there] = await Promise.all([
    Home.start(workspace, 'minitrue.org', centre.host(), ''),
    Home.start(workspace, 'miniluv.org', centre.host(), ''),
  ]);
  await Promise.all([here.addPeer(there), there.addPeer(here)]);
  let addresses = 10;
  const translate = (...moving: (typeof hosts)[number][]) => {
    for (const host of moving) street.translate(host, ++addresses);
  };
  translate(...hosts);
  const [{ person: caller }, { person: callee }] = await Promise.all([
    launchBrowserOn(workspace, hosts[0], await here.domain.addUser('winston'), VOICES.caller),
    launchBrowserOn(workspace, hosts[1], await there.domain.addUser('julia'), VOICES.callee),
  ]);
  const pages = [caller.page, callee.page];
  await caller.call(callee);

  const changes: Record<string, () => unknown> = {
    'the caller’s router changes its uplink': () => translate(hosts[0]),
    'the callee’s does': () => translate(hosts[1]),
    'both do': () => translate(...hosts),
    'the callee has no network for 10 s': async () => {
      street.translate(hosts[1]);
      await sleep(OUTAGE_MS);
      translate(hosts[1]);
    },
    'the caller’s own address changes': () => street.renumber(hosts[0], 201),
  };
  for (const [change, make] of Object.entries(changes)) {
    const seconds = await survive(pages, make);
    console.log(`${change}: ${seconds.toFixed(1)} s`);
    expect.soft(seconds, change).toBeLessThan(TARGET_SECONDS);
  }
  await expectConversation(caller, callee);
  await callee.hangUp(caller);
});
