/** A peer whose connections stay open and carry nothing, on the real clock. Each test prints how long its caller waits. */
import { expect, test, vi } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { isSignallingLost } from '../../../shared/sip/dialog-owner.ts';
import { LOOKUP_TYPE } from '../../../shared/sip/headers.ts';
import { connect, talk } from '../../testing/phone.ts';
import { isBye, isFinal, PATIENCE, until } from '../../testing/waiting.ts';
import { startNeighbours } from './testing/neighbours.ts';

async function timed(what, work) {
  const began = performance.now();
  const result = await work();
  console.log(`${what}: ${Math.round((performance.now() - began) / 1000)} s`);
  return result;
}

/** The one to the peer is the home's only connection but its phones'. */
const untilDropped = (home, phones) =>
  timed('until its connection is dropped', () =>
    vi.waitUntil(() => home.stats().connections === phones, PATIENCE),
  );

test.concurrent('before a call', async ({ onTestFinished }) => {
  const { home, sip, caller, callee, expectOutage, expectRecovery } = await startNeighbours(onTestFinished);
  await talk(caller, callee);
  sip.stall();
  await caller.call(callee);
  expect((await timed('silent before a call', () => until(caller, isFinal))).status).toBe(502);
  await untilDropped(home, 1);
  await expectOutage('sip', 408);
  await expectRecovery();
});

test.concurrent('before a key lookup', async ({ onTestFinished }) => {
  const { home, sip, caller, callee, expectOutage, expectRecovery } = await startNeighbours(onTestFinished);
  await talk(caller, callee);
  sip.stall();
  const uri = `sip:${callee.user}@${callee.home.name}`;
  const headers = { 'Content-Type': LOOKUP_TYPE };
  caller.send(
    await caller.prepareRegister({ method: 'MESSAGE', uri, to: `<${uri}>`, body: 'question', headers }),
  );
  expect((await timed('silent before a lookup', () => until(caller, isFinal))).status).toBe(502);
  await untilDropped(home, 1);
  await expectOutage('sip', 408);
  await expectRecovery();
});

test.concurrent('while it rings', async ({ onTestFinished }) => {
  const { home, sip, caller, callee, expectOutage, expectRecovery } = await startNeighbours(onTestFinished);
  const call = await caller.call(callee);
  callee.respond(await callee.receive('INVITE'), 180);
  await call.ringing();
  sip.stall();
  // Until its CANCEL goes unanswered, this is a phone that nobody picks up.
  expect((await timed('silent while it rings', () => until(caller, isFinal))).status).toBe(408);
  await untilDropped(home, 1);
  await expectOutage('sip', 487);
  await expectRecovery();
});

test.concurrent('in a call', async ({ onTestFinished }) => {
  const { home, sip, caller, callee, expectOutage, expectRecovery } = await startNeighbours(onTestFinished);
  await connect(caller, callee);
  sip.stall();
  const ends = [caller, callee].map((phone) => until(phone, isBye));
  for (const bye of await timed('silent in a call', () => Promise.all(ends)))
    expect(isSignallingLost(bye.get('Reason'))).toBe(true);
  await untilDropped(home, 1);
  await expectOutage('sip', 408);
  await expectRecovery();
});

test.concurrent('when asked for its document', async ({ onTestFinished }) => {
  const { home, peer, web, caller, expectOutage, expectRecovery } = await startNeighbours(onTestFinished);
  web.stall();
  const ask = () => home.api(`${ROUTES.domains}/${peer.name}`, { method: 'GET', as: caller.credentials });
  expect(await (await timed('a silent document', ask)).json()).toMatchObject({ error: 'domain_unreachable' });
  await expectOutage('document', 'ABORT_ERR');
  await expectRecovery();
});
