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
    if (value.key instanceof CryptoKey) stolen.frameKeys.push({ ...value });
    if (value.privateKey instanceof CryptoKey) stolen.shares.push({ ...value });
    const inner = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
    for (const child of inner) visit(child);
  })(endpoint);
  return stolen;
}

/** Tries each secret as K0, as a chain's link, as a step's secret and as a base key. Gives what opens. */
export async function openWithStolenState(stolen: StolenState, recording: Sent[][]): Promise<Set<Sent>> {
  const opened = new Map<Sent, Bytes>();
  const attempt = async (secrets: Bytes[]) => {
    const bases = [...secrets];
    for (let secret of secrets) {
      for (let step = 0; step < STEPS_TRIED; step++, secret = derive(secret, 'step')) {
        bases.push(derive(secret, 'audio'));
      }
    }
    for (const frames of recording) await openAll(frames, bases, stolen.frameKeys, opened);
  };
  const asK0 = stolen.secrets.flatMap((k0) => [derive(k0, 'caller epoch'), derive(k0, 'callee epoch')]);
  await attempt([...stolen.secrets, ...asK0]);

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
    await attempt(epochs.map((epoch) => epoch.steps[0].secret));
  }
  return new Set(opened.keys());
}

async function openAll(frames: Sent[], bases: Bytes[], ready: FrameKey[], opened: Map<Sent, Bytes>) {
  for (const kid of new Set(frames.filter((sent) => !opened.has(sent)).map(({ kid }) => kid))) {
    const group = frames.filter((sent) => sent.kid === kid);
    const keys = [...ready, ...(await Promise.all(bases.map((base) => deriveFrameKey(base, kid))))];
    const results = await Promise.all(keys.map((key) => openFrame(key, group[0], group[0].frame)));
    const key = keys[results.findIndex(Boolean)];
    for (const sent of key ? group : []) opened.set(sent, await openFrame(key, sent, sent.frame));
  }
}

function messagesIn(frames: Sent[], opened: Map<Sent, Bytes>): Message[] {
  const assembly = new Assembly();
  const slots = frames.filter((sent) => opened.has(sent)).map((sent) => decodePayload(opened.get(sent)).slot);
  const messages = slots.flatMap((slot) => assembly.add(slot) ?? []);
  return [...new Map(messages.map((message) => [hex.encode(message.body), message])).values()];
}
