/** Someone who copies an endpoint's memory once, and has a recording of both directions of the whole call. */
import { hex } from '@scure/base';
import type { Bytes } from '../../base/bytes.ts';
import { Chain, type Share } from '../chain.ts';
import type { Endpoint } from '../endpoint.ts';
import { derive, type Epoch } from '../epoch.ts';
import { decodePayload } from '../payload.ts';
import { deriveFrameKey, type FrameKey, openFrame } from '../sframe.ts';
import { Assembly, decodeInstall, type Message } from '../slot.ts';
import type { Sent } from './simulation.ts';

const STEPS_TRIED = 16;

export interface StolenState {
  secrets: Bytes[];
  frameKeys: FrameKey[];
  shares: Share[];
}

/** Takes everything that the endpoint can reach, without regard to what it is called. */
export function steal(endpoint: Endpoint): StolenState {
  const stolen: StolenState = { secrets: [], frameKeys: [], shares: [] };
  const seen = new Set();
  (function visit(value) {
    if (typeof value !== 'object' || !value || seen.has(value)) return;
    seen.add(value);
    if (value instanceof Uint8Array) {
      const whole = new Uint8Array(value.buffer);
      for (let at = 0; at + 32 <= whole.length; at += 32) stolen.secrets.push(whole.slice(at, at + 32));
      return;
    }
    if (value.salt) stolen.frameKeys.push(structuredClone(value));
    if (value.privateKey instanceof CryptoKey) stolen.shares.push({ ...value });
    const inner = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
    for (const child of inner) visit(child);
  })(endpoint);
  return stolen;
}

/** Tries each secret as K0, as a chain's link, as a step's secret and as a base key. Gives what opens. */
export async function openWithStolenState(stolen: StolenState, recording: Sent[][]): Promise<Set<Sent>> {
  const opened = new Map<Sent, Bytes>();
  const attempt = (secrets: Bytes[]) => {
    const bases = [...secrets];
    for (let secret of secrets) {
      for (let step = 0; step < STEPS_TRIED; step++, secret = derive(secret, 'step')) {
        bases.push(derive(secret, 'audio'));
      }
    }
    for (const frames of recording) openAll(frames, bases, stolen.frameKeys, opened);
  };
  const asK0 = stolen.secrets.flatMap((k0) => [derive(k0, 'caller epoch'), derive(k0, 'callee epoch')]);
  attempt([...stolen.secrets, ...asK0]);

  // With the private share of a handshake under way, the thief can finish it as the victim did.
  const messages = recording.flatMap((frames) => messagesIn(frames, opened));
  for (const own of stolen.shares) {
    const install = messages.find(({ body }) => hex.encode(body).startsWith(hex.encode(own.publicKey)));
    const acks = messages.filter(({ kind, round }) => kind === 'ack' && round === install?.round);
    const epochs: Epoch[] = [];
    for (const { body } of acks) {
      for (const link of stolen.secrets) {
        const { origin } = decodeInstall(install.body);
        epochs.push(await new Chain(link.slice()).advance(own, body, [install.body, body], origin));
      }
    }
    attempt(epochs.map((epoch) => epoch.steps[0].secret));
  }
  return new Set(opened.keys());
}

function openAll(frames: Sent[], bases: Bytes[], ready: FrameKey[], opened: Map<Sent, Bytes>) {
  for (const kid of new Set(frames.filter((sent) => !opened.has(sent)).map(({ kid }) => kid))) {
    const group = frames.filter((sent) => sent.kid === kid);
    const keys = [...ready, ...bases.map((base) => deriveFrameKey(base, kid))];
    const key = keys.find((each) => openFrame(each, group[0].frame));
    for (const sent of key ? group : []) opened.set(sent, openFrame(key, sent.frame));
  }
}

function messagesIn(frames: Sent[], opened: Map<Sent, Bytes>): Message[] {
  const assembly = new Assembly();
  const slots = frames
    .filter((sent) => opened.has(sent))
    .flatMap((sent) => decodePayload(opened.get(sent)).slots);
  const messages = slots.flatMap((slot) => assembly.add(slot) ?? []);
  return [...new Map(messages.map((message) => [hex.encode(message.body), message])).values()];
}
