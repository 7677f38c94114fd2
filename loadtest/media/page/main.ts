import { randomBytes } from '../../../shared/base/bytes.ts';
import { K0_LENGTH } from '../../../shared/boat/index.ts';
import type { CallPlan, Fixture } from '../page-api.ts';
import { End } from './end.ts';

const POLL_MS = 50;
const CONNECT_MS = 30_000;
const UNPROCESSED = {
  channelCount: 1,
  echoCancellation: false,
  noiseSuppression: false,
  autoGainControl: false,
};

const microphone = navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
let calls: End[][] = [];
let sampler: ReturnType<typeof setInterval> | undefined;

async function call({ variant, ports }: CallPlan): Promise<End[]> {
  const track = (await microphone).getAudioTracks()[0] as MediaStreamTrack;
  const [caller, callee] = [
    new End(variant, track),
    new End(variant === 'low-data' ? 'boat' : variant, track),
  ];
  await callee.accept(await caller.describe(), ports[1]);
  await caller.accept(await callee.describe(), ports[0]);
  const k0 = randomBytes(K0_LENGTH);
  caller.start(k0, 'caller');
  callee.start(k0, 'callee');
  return [caller, callee];
}

const stage: Fixture = {
  async connect(plans) {
    calls = await Promise.all(plans.map(call));
    const deadline = AbortSignal.timeout(CONNECT_MS);
    while (!calls.flat().every((end) => end.isPlaying)) {
      deadline.throwIfAborted();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  },

  async mark(watchPlayout) {
    await Promise.all(calls.flat().map((end) => end.mark()));
    if (!watchPlayout) return;
    sampler = setInterval(() => {
      for (const end of calls.flat()) end.samplePlayout();
    }, POLL_MS);
  },

  async finish() {
    clearInterval(sampler);
    const receptions = await Promise.all(
      calls.map((ends) => Promise.all(ends.map((end) => end.reception()))),
    );
    for (const end of calls.flat()) end.close();
    return receptions;
  },
};

Object.assign(globalThis, { stage });
