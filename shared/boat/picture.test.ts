import { hex } from '@scure/base';
import { expect, test } from 'vitest';
import { concat, randomBytes } from '../base/bytes.ts';
import { Endpoint, RECONNECTING_MS } from './endpoint.ts';
import { KEY_LIFE_MS } from './receiver.ts';
import { Simulation } from './testing/simulation.ts';

const picture = (first: number) => concat(Uint8Array.of(first), randomBytes(3000));

function pair() {
  const k0 = randomBytes(32);
  return ['caller', 'callee'].map(
    (role) => new Endpoint(0, { k0, role, policy: 'boat', random: Math.random }),
  );
}

test('a picture shows only whether it is a key frame', () => {
  const [caller, callee] = pair();
  for (const first of [0xf0, 0xf1]) {
    const plain = picture(first);
    const frame = caller.sealPicture(0, 'video', plain);
    expect([frame[0], frame.length]).toEqual([first & 1, plain.length + 26]);
    expect(hex.encode(frame)).not.toContain(hex.encode(plain.subarray(1, 9)));
    expect(callee.openPicture(0, 'video', frame)).toEqual(plain);
  }
});

test('clear, changed, reflected, replayed and misplaced pictures reach no decoder', () => {
  const [caller, callee] = pair();
  const plain = picture(0);
  const frame = caller.sealPicture(0, 'video', plain);
  const bad = [
    plain,
    callee.sealPicture(0, 'video', plain),
    caller.sealPicture(0, 'screen', plain),
    concat(Uint8Array.of(0), caller.seal(0, randomBytes(80))),
    ...Array.from({ length: 30 }, (_, at) => [frame.with(at, frame[at] ^ 1), frame.slice(0, at)]).flat(),
  ];
  for (const each of bad) expect(callee.openPicture(0, 'video', each)).toBeUndefined();
  expect(callee.openPicture(0, 'video', frame)).toEqual(plain);
  expect(callee.openPicture(0, 'video', frame)).toBeUndefined();
});

test('pictures follow the handshakes, and their keys are erased with those of the audio', async () => {
  const call = new Simulation();
  const { caller, callee } = call;
  const seal = () => caller.endpoint.sealPicture(caller.clock(call.time), 'screen', picture(1));
  const open = (frame) => callee.endpoint.openPicture(callee.clock(call.time), 'screen', frame);
  const epochs = new Set();
  for (let time = 100; time < 4000; time += 100) {
    await call.runUntil(time);
    const frame = seal();
    epochs.add(frame[4]);
    await call.runUntil(time + 90);
    expect(open(frame)).toBeDefined();
  }
  expect(epochs.size).toBeGreaterThan(3);
  const late = seal();
  await call.runUntil(call.time + KEY_LIFE_MS + 100);
  expect(open(late)).toBeUndefined();
});

test('without handshakes, no picture leaves', () => {
  const [caller] = pair();
  expect(caller.sealPicture(RECONNECTING_MS - 1, 'video', picture(0))).toBeDefined();
  expect(caller.sealPicture(RECONNECTING_MS, 'video', picture(0))).toBeUndefined();
});
