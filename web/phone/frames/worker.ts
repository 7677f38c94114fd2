/** Runs a call's BoAT endpoint on its encoded frames. A frame passes through the endpoint or not at all. */

import type { Bytes } from '../../../shared/base/bytes.ts';
import { Endpoint, TICK_MS } from '../../../shared/boat/index.ts';
import type { Command, Job, Report, Streams } from './messages.ts';

/** The worker's global scope, which the DOM's types do not describe. */
declare const self: {
  onmessage(event: MessageEvent<Command>): void;
  onrtctransform(event: { transformer: Transformer }): void;
  postMessage(report: Report): void;
};

interface Transformer extends Streams {
  options: Job;
}

let endpoint: Endpoint | undefined;
let isPaused = false;
let lastReport = '';

const random = () => (crypto.getRandomValues(new Uint32Array(1))[0] ?? 0) / 2 ** 32;

async function tick(started: Endpoint): Promise<void> {
  await started.tick(performance.now());
  const report = { status: started.status, bitrate: started.bitrate };
  const text = JSON.stringify(report);
  if (text !== lastReport) self.postMessage(report);
  lastReport = text;
}

async function start({ k0, role, policy, curvesUrl }: Command & { type: 'start' }): Promise<void> {
  if (curvesUrl) await import(/* @vite-ignore */ curvesUrl);
  const started = new Endpoint(performance.now(), { k0, role, policy, random });
  k0.fill(0);
  endpoint = started;
  if (isPaused) pause(true);
  setInterval(() => tick(started).catch(reportError), TICK_MS);
}

function pause(paused: boolean): void {
  isPaused = paused;
  endpoint?.pause(performance.now(), paused).catch(reportError);
}

function convert({ direction, track }: Job, bytes: Bytes): Promise<Bytes | undefined> | undefined {
  const now = performance.now();
  return track === 'audio'
    ? endpoint?.[direction](now, bytes)
    : endpoint?.[`${direction}Picture`](now, track, bytes);
}

async function pump({ options: job, readable, writable }: Transformer): Promise<void> {
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    const frame = next.value;
    // Browsers make empty frames of their own, for instance when the bit rate changes.
    if (frame.data.byteLength === 0) continue;
    const bytes = await convert(job, new Uint8Array(frame.data));
    if (!bytes) continue;
    frame.data = bytes.buffer;
    await writer.write(frame);
  }
}

// `reportError` reaches the page as the worker's error event, which ends the call.
self.onrtctransform = ({ transformer }) => void pump(transformer).catch(reportError);
self.onmessage = ({ data }) => {
  if (data.type === 'start') start(data).catch(reportError);
  else if (data.type === 'streams') pump(data).catch(reportError);
  else if (data.type === 'pause') pause(data.paused);
  else endpoint?.hear(data.silent);
};
