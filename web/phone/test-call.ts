/** A call from this page to itself through the relay. It sends no SIP, and is never direct. */

import { decibelsOf, SILENT_DB } from '../base/audio-level.ts';
import { type Failure, failureOf } from '../base/failure.ts';
import { abortable, pause } from '../base/waiting.ts';
import type { Home } from './home/home.ts';
import { Media, type MediaEvents } from './media/media.ts';
import { Microphone } from './media/microphone.ts';
import { relayedPath, requestFor } from './relay/path.ts';

const RECORDING_MS = 3000;

export interface TestState {
  step: 'starting' | 'speaking' | 'playing' | 'done';
  /** Whether each works, once that is known. Only the person can tell whether the speaker does. */
  microphone?: boolean;
  relay?: boolean;
  failure?: Failure;
  /** The microphone while it is open, and then what is to be played. */
  input?: MediaStreamTrack;
  playback?: MediaStream;
}

/** Never rejects. If the relay fails, the microphone and the speaker are still tried. */
export async function testCall(
  home: Home,
  cancelled: AbortSignal,
  onChange: (change: Partial<TestState>) => void,
): Promise<void> {
  const recorded = new AbortController();
  const open = AbortSignal.any([cancelled, recorded.signal]);
  const report = (change: Partial<TestState>) => cancelled.aborted || onChange(change);
  const onFailure = (failure: Failure) => report({ failure });
  try {
    const microphone: Microphone = await Microphone.open(open, {
      onChange: () => report({ input: microphone.track }),
      onTaken() {},
      onUnplugged: () => microphone.mute(true),
      onTrouble: onFailure,
      onFailure,
    });
    report({ input: microphone.track });
    const relayed = await throughRelay(home, microphone, open).catch((error) => {
      report({ relay: false, failure: failureOf(error) });
    });
    report({ step: 'speaking', ...(relayed && { relay: true }) });
    const recording = await record(relayed ?? microphone.track, open);
    recorded.abort();
    await play(recording, cancelled, (playback, db) =>
      report({ step: 'playing', microphone: db >= SILENT_DB, input: undefined, playback }),
    );
  } catch (error) {
    report({ microphone: false, failure: failureOf(error) });
  }
  recorded.abort();
  report({ step: 'done', input: undefined, playback: undefined });
}

/** Gives the microphone's sound as it comes back. DTLS protects it: both fingerprints stay in this page. */
function throughRelay(home: Home, microphone: Microphone, ended: AbortSignal): Promise<MediaStreamTrack> {
  const domain = home.credentials.realm;
  const pathFor = (offer?: string) => relayedPath(home, requestFor(domain, offer), ended);
  const heard = new Promise<MediaStreamTrack>((resolve, reject) => {
    const ignore = () => {};
    const events: MediaEvents = {
      onTrack: ignore,
      onUp: ignore,
      onDown: ignore,
      onPictures: ignore,
      onTrouble: ignore,
      onFailure: reject,
    };
    let track: MediaStreamTrack;
    const listener = { onTrack: (remote: MediaStreamTrack) => (track = remote), onUp: () => resolve(track) };
    async function connect() {
      const near = new Media(microphone, await pathFor(), undefined, ended, events);
      const offer = await near.describe();
      const echo = { track: microphone.track, feed: ignore };
      const far = new Media(echo, await pathFor(offer), undefined, ended, { ...events, ...listener });
      await far.accept(offer);
      await near.accept(await far.describe());
    }
    connect().catch(reject);
  });
  return abortable(heard, ended);
}

async function record(track: MediaStreamTrack, ended: AbortSignal): Promise<ArrayBuffer> {
  const stream = new MediaStream([track]);
  // Chromium decodes a remote track only while an element plays it.
  const sink: HTMLAudioElement = Object.assign(new Audio(), {
    srcObject: stream,
    muted: true,
    autoplay: true,
  });
  const recorder = new MediaRecorder(stream);
  const data = new Promise<Blob>((resolve) => (recorder.ondataavailable = (event) => resolve(event.data)));
  recorder.start();
  await pause(RECORDING_MS, ended);
  recorder.stop();
  sink.srcObject = null;
  return (await abortable(data, ended)).arrayBuffer();
}

async function play(
  recording: ArrayBuffer,
  cancelled: AbortSignal,
  onStart: (stream: MediaStream, db: number) => void,
): Promise<void> {
  const context = new AudioContext();
  try {
    const buffer = await context.decodeAudioData(recording);
    const source = new AudioBufferSourceNode(context, { buffer });
    const output = new MediaStreamAudioDestinationNode(context);
    source.connect(output);
    source.start();
    onStart(output.stream, decibelsOf(buffer.getChannelData(0)));
    await pause(buffer.duration * 1000, cancelled);
  } finally {
    await context.close();
  }
}
