/** Times the parts of a call's media path, one at a time and as fast as they go. */

import { type Bytes, randomBytes } from '../../../shared/base/bytes.ts';
import { Chain, newShare } from '../../../shared/boat/chain.ts';
import { Endpoint, K0_LENGTH, RATES, type Role } from '../../../shared/boat/index.ts';
import { encodePayload } from '../../../shared/boat/payload.ts';
import { deriveFrameKey, FIRST_COUNTER, openFrame, sealFrame } from '../../../shared/boat/sframe.ts';
import { IDLE } from '../../../shared/boat/slot.ts';
import { type CostPage, FRAME_MS, FRAMES_PER_SECOND, type Work } from '../cost-page-api.ts';
import { decode, encode, speak } from './opus.ts';

const AUDIO = randomBytes(RATES[0].bitrate / 8 / FRAMES_PER_SECOND);
const PAYLOAD = encodePayload(
  { rate: RATES[0], offset: 0, slots: [IDLE], packets: [AUDIO] },
  RATES[0].capacity,
);
const k0 = randomBytes(K0_LENGTH);
const key = deriveFrameKey(k0, 2 ** 24);

const seal = (seconds: number): Bytes[] =>
  Array.from({ length: seconds * FRAMES_PER_SECOND }, (_, at) => sealFrame(key, FIRST_COUNTER + at, PAYLOAD));

function open(frames: Bytes[]): void {
  for (const frame of frames) if (!openFrame(key, frame)) throw new Error('A frame did not open');
}

/** Both ends' work, up to the first frame key. */
async function shakeHands(chains: [Chain, Chain], times: number): Promise<void> {
  for (let done = 0; done < times; done++) {
    const [ours, theirs] = [await newShare(), await newShare()];
    const messages: [Bytes, Bytes] = [ours.publicKey, theirs.publicKey];
    (await chains[0].advance(ours, theirs.publicKey, messages, 0)).key('audio', 0);
    (await chains[1].advance(theirs, ours.publicKey, messages, 0)).key('audio', 0);
  }
}

/** Two endpoints on a simulated clock, with nothing between them. */
async function inCall(caller: Endpoint, callee: Endpoint, seconds: number): Promise<void> {
  const send = async (now: number, from: Endpoint, to: Endpoint) => {
    const frame = from.seal(now, AUDIO);
    if (!frame || !to.open(now, frame)) throw new Error('A frame was lost');
    await to.handshaking;
  };
  for (let now = 0; now < 1000 * seconds; now += FRAME_MS) {
    await send(now, caller, callee);
    await send(now, callee, caller);
  }
}

async function timed<Input>(input: Input | Promise<Input>, work: (input: Input) => unknown) {
  const ready = await input;
  const start = performance.now();
  await work(ready);
  return performance.now() - start;
}

const chain = async () => (await Chain.from(k0, 'caller'))[0];
const endpoint = (role: Role) =>
  new Endpoint(0, { k0, role, policy: 'boat', lowData: false, random: Math.random });

const TIMERS: Record<Work, (seconds: number) => Promise<number>> = {
  encode: (seconds) => timed(speak(seconds), encode),
  decode: (seconds) => timed(speak(seconds).then(encode), decode),
  seal: (seconds) => timed(seconds, seal),
  open: (seconds) => timed(seal(seconds), open),
  handshake: (seconds) => timed(Promise.all([chain(), chain()]), (chains) => shakeHands(chains, seconds)),
  async layer(seconds) {
    const ends = [endpoint('caller'), endpoint('callee')] as const;
    const bothDirections = await timed(ends, ([caller, callee]) => inCall(caller, callee, seconds));
    return bothDirections / 2;
  },
};

const stage: CostPage = { time: async (work, seconds) => (await TIMERS[work](seconds)) / seconds };

Object.assign(globalThis, { stage });
