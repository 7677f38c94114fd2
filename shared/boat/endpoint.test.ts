import { afterEach, expect, test, vi } from 'vitest';
import { impairedPath } from '../../loadtest/media/impaired-path.ts';
import { randomBytes } from '../base/bytes.ts';
import { Endpoint } from './endpoint.ts';
import { Epoch, TRACKS } from './epoch.ts';
import { LOW_DATA, RATES } from './ladder.ts';
import { OPUS_SILENCE } from './opus.ts';
import { frameLength } from './payload.ts';
import { openFrame, sealFrame } from './sframe.ts';
import { expectSafety } from './testing/invariants.ts';
import { Simulation } from './testing/simulation.ts';

afterEach(() => vi.restoreAllMocks());

const start = (role, k0) => new Endpoint(0, { k0, role, policy: 'boat', random: Math.random });
const changesIn = (values) => values.filter((value, i) => value !== values[i - 1]);
const speech = randomBytes(80);
const states = (call) => call.sides.map(({ endpoint }) => endpoint.status.state);

test('on a clean path every frame is played, and handshakes come at random, 0.5 to 1 s apart', async () => {
  const call = await new Simulation().runUntil(20_000);
  for (const side of call.sides) {
    expectSafety(side);
    expect(side.playedShare(0)).toBe(1);
    const starts = side.sent.filter(({ epoch }, i) => i > 0 && epoch !== side.sent[i - 1].epoch);
    const gaps = starts.slice(1).map(({ time }, i) => time - starts[i].time);
    expect(gaps.length).toBeGreaterThan(20);
    // Sharing the slot with the other direction can cost a handshake a few frames.
    expect(Math.min(...gaps)).toBeGreaterThan(350);
    expect(Math.max(...gaps)).toBeLessThan(1150);
    expect(new Set(gaps).size).toBeGreaterThan(8);
    const keys = new Set(side.sent.map(({ kid }) => kid)).size;
    expect(side.endpoint.status).toEqual({ state: 'flowing', keys, windowMs: 0, dropped: 0 });
  }
});

test.each(RATES)('at $bitrate bit/s, frames have one length whatever the audio', (rate) => {
  const k0 = randomBytes(32);
  const [caller, callee] = [start('caller', k0), start('callee', k0)];
  caller.sender.ladder.rate = rate;
  const { capacity } = rate;
  for (const length of [1, 30, 3, 70, capacity, 2, capacity + 1, 1275, 40]) {
    const audio = randomBytes(length);
    const frame = caller.seal(0, audio);
    expect(frame).toHaveLength(capacity + 28 + 12 * rate.slots);
    expect(callee.open(0, frame).packets[0]).toEqual(length > capacity ? new Uint8Array() : audio);
  }
});

test.each(RATES.slice(1))(
  'at $bitrate bit/s, a frame holds $copies earlier ones, but none from before a pause',
  (rate) => {
    const k0 = randomBytes(32);
    const [caller, callee] = [start('caller', k0), start('callee', k0)];
    caller.sender.ladder.rate = rate;
    const said = [1, 2, 3, 4].map(() => randomBytes(Math.ceil((rate.bitrate * rate.frameMs) / 8000)));
    const frames = said.map((audio, i) => caller.seal(i * rate.frameMs, audio));
    expect(callee.open(200, frames[3]).packets).toEqual(said.toReversed().slice(0, 1 + rate.copies));
    expect(callee.open(1000, caller.seal(1000, said[0])).packets.filter(({ length }) => length)).toEqual([
      said[0],
    ]);
  },
);

test('forged, replayed, reflected and foreign frames are dropped and change nothing', () => {
  const k0 = randomBytes(32);
  const [caller, callee] = [start('caller', k0), start('callee', k0)];
  const frame = caller.seal(0, speech);
  const bad = [
    callee.seal(0, speech),
    start('caller', randomBytes(32)).seal(0, speech),
    speech,
    ...Array.from(frame, (byte, index) => frame.with(index, byte ^ 0x80)),
    ...Array.from(frame, (_, length) => frame.slice(0, length)),
  ];
  for (const each of bad) expect(callee.open(0, each)).toBeUndefined();
  expect(callee.status).toMatchObject({ state: 'waiting', dropped: bad.length });
  expect([callee.open(0, frame)?.packets[0], callee.open(0, frame)]).toEqual([speech, undefined]);
});

test('each track has a key of its own, which is overwritten with its step', () => {
  const epoch = new Epoch(0, 0, randomBytes(32));
  const keys = Object.keys(TRACKS).map((track) => epoch.key(track, 0));
  for (const key of keys) {
    const frame = sealFrame(key, 2 ** 24, speech);
    expect(keys.map((each) => openFrame(each, frame)).filter(Boolean)).toEqual([speech]);
  }
  epoch.eraseBefore(1);
  for (const { key } of keys) expect(key).toEqual(new Uint8Array(32));
});

test('without handshakes, silence replaces speech after 5 s and the call is lost after 45 s', async () => {
  const call = await new Simulation().runUntil(2000);
  call.callee.path = () => [];
  await call.runUntil(5500);
  expect(states(call)).toEqual(['flowing', 'flowing']);
  await call.runUntil(45_500);
  expect(states(call)).toEqual(['reconnecting', 'reconnecting']);
  expect(new Set(call.caller.between(7200, 45_000).map(({ played }) => String(played)))).toEqual(
    new Set([String(OPUS_SILENCE)]),
  );
  await call.runUntil(48_000);
  expect(states(call)).toEqual(['lost', 'lost']);
  expect(call.caller.between(47_200)).toEqual([]);
  expectSafety(call.caller);
});

test('a call comes back after 30 s without a path', async () => {
  const call = await new Simulation().runUntil(2000);
  for (const side of call.sides) side.path = () => [];
  await call.runUntil(32_000);
  for (const side of call.sides) side.path = impairedPath({ delayMs: 40 }, 1);
  await call.runUntil(34_000);
  expect(states(call)).toEqual(['flowing', 'flowing']);
  for (const { audio, played } of call.caller.between(33_000, 33_900)) expect(played).toEqual([audio]);
});

test('a call survives one clock gaining 8 s, as when the other stops in a suspend', async () => {
  const call = await new Simulation().runUntil(2000);
  const { clock } = call.caller;
  call.caller.clock = (time) => clock(time) + 8000;
  await call.runUntil(6000);
  expect(states(call)).toEqual(['flowing', 'flowing']);
  for (const each of call.sides) expect(each.playedShare(4500)).toBe(1);
});

test('a share of small order loses the call', async () => {
  const call = await new Simulation().runUntil(1000);
  vi.spyOn(crypto.subtle, 'exportKey').mockResolvedValue(new ArrayBuffer(32));
  await call.runUntil(3000);
  expect(states(call)).toContain('lost');
});

test('a call that is lost during the work on a handshake keeps no key from it', async () => {
  const call = await new Simulation().runUntil(1000);
  const { deriveBits } = crypto.subtle;
  vi.spyOn(crypto.subtle, 'deriveBits').mockImplementation((...args) => {
    for (const { endpoint, clock } of call.sides) endpoint.tick(clock(60_000));
    return deriveBits.apply(crypto.subtle, args);
  });
  await call.runUntil(3000);
  expect(states(call)).toEqual(['lost', 'lost']);
  for (const { endpoint } of call.sides) {
    expect([endpoint.sender.current, ...endpoint.receiver.current].flatMap(({ steps }) => steps)).toEqual([]);
  }
});

/** The caller's bit rate and frame length through a bad time and a calm one, as often as either changes. */
async function stepsUnder(loss, lowData?) {
  const call = new Simulation({ lowData });
  const bitrates = [];
  for (let time = 0; time <= 50_000; time += 1000) {
    if (time % 12_000 === 0) call.caller.path = impairedPath({ delayMs: 40, loss: time ? 0 : loss }, 1);
    bitrates.push((await call.runUntil(time)).caller.endpoint.rate.bitrate);
  }
  expect(call.callee.endpoint.rate).toBe(lowData ? LOW_DATA[0] : RATES[0]);
  return [changesIn(bitrates), changesIn(call.caller.sent.map(({ frame }) => frame.length))];
}

test.each([
  [0.02, undefined, [32_000], [180]],
  [0.1, undefined, [32_000, 18_000, 32_000], [180]],
  [0.25, undefined, [32_000, 18_000, 14_000, 18_000, 32_000], [180, 116, 180]],
  [0.25, 'caller', [15_000, 7600, 15_000], [168]],
])('a loss of %d steps the rate down, and calm up again (low data: %s)', async (loss, lowData, ...steps) => {
  expect(await stepsUnder(loss, lowData)).toEqual(steps);
});

test('an outage leaves the rate as it is', async () => {
  const call = await new Simulation().runUntil(1000);
  const { path } = call.caller;
  call.caller.path = (time) => (time < 3500 ? [] : path(time));
  expect((await call.runUntil(7000)).caller.endpoint.rate).toBe(RATES[0]);
});

test.each(['caller', 'callee'])(
  'if the %s asks for less data, both send less, and keys change as often',
  async (lowData) => {
    const call = await new Simulation({ lowData }).runUntil(13_000);
    for (const side of call.sides) {
      const sent = side.between(1000, 13_000);
      expectSafety(side);
      expect(sent).toHaveLength(12_000 / 60);
      expect(changesIn(sent.map(({ frame }) => frame.length))).toEqual([frameLength(LOW_DATA[0])]);
      expect(sent.at(-1).epoch - sent[0].epoch).toBeGreaterThanOrEqual(12);
      expect(side.playedShare(0)).toBe(1);
    }
  },
);
