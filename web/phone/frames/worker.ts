/** Runs a call's BoAT endpoint on its encoded frames. A frame passes through the endpoint or not at all. */

import type { Bytes } from '../../../shared/base/bytes.ts';
import { Endpoint, placeOf, Repair, TICK_MS } from '../../../shared/boat/index.ts';
import type { Command, Frame, Job, Report, Streams } from './messages.ts';

/** The worker's global scope, which the DOM's types do not describe. */
declare const self: {
  onmessage(event: MessageEvent<Command>): void;
  onrtctransform(event: { transformer: Transformer }): void;
  postMessage(report: Report): void;
};

interface Transformer extends Streams {
  options: Job;
}

/** Each report wakes the page, which draws the call again. So mere counts wait for this long. */
const REPORT_MS = 1000;

const repair = new Repair<Frame>();
let endpoint: Endpoint | undefined;
let isPaused = false;
let reported: { at: number; news: string } | undefined;

const random = () => (crypto.getRandomValues(new Uint32Array(1))[0] ?? 0) / 2 ** 32;

function tick(started: Endpoint): void {
  const now = performance.now();
  started.tick(now);
  repair.age(now);
  const [{ status }, rate] = [started, placeOf(started.rate)];
  const news = `${status.state} ${rate} ${status.windowMs}`;
  if (news === reported?.news && now < reported.at + REPORT_MS) return;
  reported = { at: now, news };
  self.postMessage({ status, repair: repair.status, rate });
}

async function start({ k0, role, policy, lowData, curvesUrl }: Command & { type: 'start' }): Promise<void> {
  if (curvesUrl) await import(/* @vite-ignore */ curvesUrl);
  const started = new Endpoint(performance.now(), { k0, role, policy, lowData, random });
  k0.fill(0);
  endpoint = started;
  if (isPaused) pause(true);
  setInterval(() => tick(started), TICK_MS);
}

function pause(paused: boolean): void {
  isPaused = paused;
  endpoint?.pause(performance.now(), paused);
}

/** Gives the frames that go on, each with its new contents. */
function convert({ direction, track }: Job, frame: Frame): [Frame, Bytes][] {
  const [now, bytes] = [performance.now(), new Uint8Array(frame.data)];
  // Browsers make empty frames of their own, for instance when the bit rate changes.
  if (!endpoint || bytes.length === 0) return [];
  if (track === 'audio' && direction === 'open') {
    const sound = endpoint.open(now, bytes);
    return sound ? repair.add(now, frame, sound) : [];
  }
  const converted =
    track === 'audio' ? endpoint.seal(now, bytes) : endpoint[`${direction}Picture`](now, track, bytes);
  return converted ? [[frame, converted]] : [];
}

async function pump({ options: job, readable, writable }: Transformer): Promise<void> {
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    for (const [frame, bytes] of convert(job, next.value)) {
      frame.data = bytes.buffer;
      await writer.write(frame);
    }
  }
}

// `reportError`, like any exception, reaches the page as the worker's error event, which ends the call.
self.onrtctransform = ({ transformer }) => void pump(transformer).catch(reportError);
self.onmessage = ({ data }) => {
  if (data.type === 'start') start(data).catch(reportError);
  else if (data.type === 'streams') pump(data).catch(reportError);
  else if (data.type === 'pause') pause(data.paused);
  else endpoint?.hear(data.silent);
};
