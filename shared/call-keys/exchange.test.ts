import fc from 'fast-check';
import { expect, test } from 'vitest';
import { base64url, randomBytes } from '../base/bytes.ts';
import { CLIENT_LIMITS } from '../base/limits.ts';
import { openAnswer, sealAnswer } from './answer.ts';
import { decodeMessage, encodeMessage } from './channel.ts';
import { CallKeyError } from './errors.ts';
import { KeyExchange } from './exchange.ts';
import { flip, greet, makeHome } from './testing/people.ts';

const home = await makeHome('minitrue.org');
const [winston, julia, obrien] = [
  await home.person('winston'),
  await home.person('julia'),
  await home.person('obrien'),
];
const RUNS = { seed: 1984, numRuns: 60 };
/** Hello, answer, and the three on the channel. */
const anyStep = fc.integer({ min: 0, max: 4 });

/** A whole call. `network` gives what arrives in place of each message: any number of messages. */
async function call(network = (message, _step) => [message], [from, to] = [winston, julia]) {
  const run = { sent: [], done: [], refused: false, exchanges: [] };
  const carry = (message) => network(message, run.sent.push(message) - 1);
  try {
    const { sent, addressed, open } = await greet(from, to);
    const [hello] = carry({ text: addressed.text, tag: addressed.tag });
    if (!hello) return run;
    const callee = await sealAnswer(await open(hello), to.fingerprint);
    const [answer] = carry({ text: callee.answer });
    if (!answer) return run;
    const caller = await openAnswer(sent, answer.text);
    expect([caller.fingerprint, callee.fingerprint]).toEqual([to.fingerprint, from.fingerprint]);
    run.exchanges = [new KeyExchange(caller), new KeyExchange(callee)];
    for (let next = run.exchanges[0].first, side = 1; next; side = 1 - side) {
      const arrivals = carry(next);
      next = undefined;
      for (const message of arrivals) {
        const { send, done } = await run.exchanges[side].receive(decodeMessage(encodeMessage(message)));
        next = send;
        if (done) run.done[side] = done;
      }
    }
  } catch (error) {
    if (!(error instanceof CallKeyError)) throw error;
    run.refused = true;
  }
  return run;
}

const at = (step, change) => (message, now) => (now === step ? change(message) : [message]);

/** The caller is done before its last message arrives, but without the callee its key protects no call. */
function expectNoCall(run, step) {
  expect(run.done[1]).toBeUndefined();
  if (step < 4) expect(run.done[0]).toBeUndefined();
}

test('both sides get the same key and words, and new ones in each call', async () => {
  const [one, other] = [await call(), await call()];
  expect(one.done[0].k0).toHaveLength(32);
  expect(one.done[0].words.join(' ')).toMatch(/^[a-z]+( [a-z]+){3}$/);
  expect(one.done[1]).toEqual(one.done[0]);
  expect(other.done[0].k0).not.toEqual(one.done[0].k0);
  expect(other.done[0].words).not.toEqual(one.done[0].words);
});

test('a flipped bit in any field of any message is refused', () =>
  fc.assert(
    fc.asyncProperty(anyStep, fc.nat(), fc.nat(), async (step, field, bit) => {
      const run = await call(
        at(step, (message) => {
          const names = Object.keys(message).filter((name) => name !== 'type');
          const name = names[field % names.length];
          return [{ ...message, [name]: flip(message[name], bit) }];
        }),
      );
      expect(run.refused).toBe(true);
      expectNoCall(run, step);
    }),
    { ...RUNS, numRuns: 150 },
  ));

test.each([0, 1, 2, 3, 4])('without message %i there is no call', async (step) => {
  expectNoCall(await call(at(step, () => [])), step);
});

test.each([0, 1, 2, 3, 4])('message %i of another call between the same people is refused', async (step) => {
  const { sent } = await call();
  const run = await call(at(step, () => [sent[step]]));
  expect(run.refused).toBe(true);
  expectNoCall(run, step);
});

test('a message that is repeated, reflected or out of turn is refused, and so is all that follows', async () => {
  const earlier = (await call()).sent;
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 2, max: 4 }),
      fc.integer({ min: 2, max: 4 }),
      fc.boolean(),
      async (step, other, before) => {
        const own = [];
        const run = await call((message, now) => {
          own.push(message);
          const extra = own[other] ?? earlier[other];
          return now !== step ? [message] : before ? [extra, message] : [message, extra];
        });
        expect(run.refused).toBe(true);
        const refuser = run.exchanges[step === 3 ? 0 : 1];
        for (const message of run.sent.slice(2))
          await expect(refuser.receive(message)).rejects.toThrow('bad_message');
      },
    ),
    RUNS,
  );
});

test('a caller who has the key still cannot choose the words by opening to another value', async () => {
  const run = await call(at(4, (message) => [{ ...message, opening: base64url(randomBytes(32)) }]));
  expect([run.refused, run.done[1]]).toEqual([true, undefined]);
});

test('someone in the middle holds two keys, and the two ends see different words', async () => {
  const near = await call(undefined, [
    winston,
    { ...obrien, address: julia.address, holder: { ...obrien.holder, address: julia.address } },
  ]);
  const far = await call(undefined, [obrien, julia]);
  expect([near.refused, far.refused]).toEqual([false, false]);
  expect(near.done[0].words).not.toEqual(far.done[1].words);
});

test('the channel passes over an unknown type, and refuses all that is malformed', () => {
  expect(decodeMessage('{"v":1,"type":"video-offer"}')).toBeUndefined();
  const long = encodeMessage({ type: 'kem-key', key: 'A'.repeat(CLIENT_LIMITS.messageLength) });
  for (const data of [
    '',
    'null',
    '{"v":2,"type":"kem-key","key":""}',
    '{"v":1,"type":"opening"}',
    long,
    new ArrayBuffer(1),
  ]) {
    expect(() => decodeMessage(data)).toThrow('bad_message');
  }
});
