import { afterEach, expect, test, vi } from 'vitest';
import { impairedPath } from '../../loadtest/media/impaired-path.ts';
import { randomBytes } from '../base/bytes.ts';
import { Endpoint, OPUS_SILENCE } from './endpoint.ts';
import { Epoch, TRACKS } from './epoch.ts';
import { RATES } from './ladder.ts';
import { OVERHEAD } from './payload.ts';
import { openFrame, sealFrame } from './sframe.ts';
import { expectSafety } from './testing/invariants.ts';
import { Simulation } from './testing/simulation.ts';

afterEach(() => vi.restoreAllMocks());

const start = (role, k0) => new Endpoint(0, { k0, role, policy: 'boat', random: Math.random });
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

test('frames have one length whatever the audio, 40 bytes above the room for it', async () => {
  const k0 = randomBytes(32);
  const [caller, callee] = [start('caller', k0), start('callee', k0)];
  const { capacity } = RATES[0];
  for (const length of [1, 80, capacity, capacity + 1, 1275]) {
    const audio = randomBytes(length);
    const frame = await caller.seal(0, audio);
    expect(frame).toHaveLength(capacity + 40);
    expect(await callee.open(0, frame)).toEqual(length > capacity ? undefined : audio);
  }
});

test('forged, replayed, reflected and foreign frames are dropped and change nothing', async () => {
  const k0 = randomBytes(32);
  const [caller, callee] = [start('caller', k0), start('callee', k0)];
  const frame = await caller.seal(0, speech);
  const bad = [
    await callee.seal(0, speech),
    start('caller', randomBytes(32)).seal(0, speech),
    speech,
    ...Array.from(frame, (byte, index) => frame.with(index, byte ^ 0x80)),
    ...Array.from(frame, (_, length) => frame.slice(0, length)),
  ];
  for (const each of bad) expect(await callee.open(0, each)).toBeUndefined();
  expect(callee.status).toMatchObject({ state: 'waiting', dropped: bad.length });
  expect(await Promise.all([callee.open(0, frame), callee.open(0, frame)])).toEqual([speech, undefined]);
});

test('each track has a key of its own, under a key ID of one length', async () => {
  const epoch = new Epoch(0, 0, randomBytes(32));
  const keys = await Promise.all(Object.keys(TRACKS).map((track) => epoch.key(track, 0)));
  for (const key of keys) {
    const frame = await sealFrame(key, 2n ** 24n, speech);
    const opened = await Promise.all(
      keys.map((each) => openFrame(each, { counter: 2n ** 24n, length: 9 }, frame)),
    );
    expect(opened.filter(Boolean)).toEqual([speech]);
  }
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
  await expect(call.runUntil(3000)).rejects.toThrow();
  expect(states(call)).toContain('lost');
});

test('loss steps the rate down, and calm steps it up again', async () => {
  const call = new Simulation();
  call.caller.path = impairedPath({ delayMs: 40, loss: 0.25 }, 1);
  await call.runUntil(12_000);
  expect(call.sides.map(({ endpoint }) => endpoint.bitrate)).toEqual([16_000, 32_000]);
  call.caller.path = impairedPath({ delayMs: 40 }, 1);
  await call.runUntil(36_000);
  const room = call.caller.sent.map(({ frame }) => frame.length - OVERHEAD);
  expect(room.filter((length, i) => length !== room[i - 1])).toEqual(
    [0, 1, 2, 1, 0].map((i) => RATES[i].capacity),
  );
});
