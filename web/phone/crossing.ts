/**
 * Two people who call each other at once would both hear "busy". So a phone that has just dialled compares its
 * offer with the one that comes in, as the other phone does: the lower call stands, and the higher is refused.
 * Neither name plays a part, and neither phone answers by itself, which would tell a hidden caller's.
 */
import { type CallState, isUnanswered } from './call-state.ts';
import { BUSY_EVERYWHERE, BUSY_HERE } from './sip/status.ts';
import { pause } from './waiting.ts';

/** The longest that two INVITEs which cross can be apart, and that one is kept waiting for the other. */
export const CROSSING_MS = 5000;

export interface OwnCall {
  readonly state: CallState;
  /** Its description, and when it left by `performance.now`. */
  readonly offer: { sdp: string; at: number } | undefined;
  subscribe(listener: () => void): () => void;
}

/** Each comparison tells the caller a bit of the offer, and many would show which call this phone is placing. */
const compared = new WeakSet<OwnCall>();

/** Gives the status with which to refuse the call that offers `theirs`, or nothing if `own` has made way. */
export async function settleCrossing(own: OwnCall, theirs: string): Promise<number | undefined> {
  const isOld = own.offer && performance.now() - own.offer.at > CROSSING_MS;
  if (isOld || !isUnanswered(own.state) || compared.has(own)) return BUSY_HERE;
  compared.add(own);
  await until(own, () => own.offer !== undefined);
  // The user's other devices must not ring on, or the other phone would not become free.
  if (isUnanswered(own.state) && own.offer && own.offer.sdp < theirs) return BUSY_EVERYWHERE;
  if (own.offer) await until(own, () => false);
  return own.state.phase === 'ended' ? undefined : BUSY_HERE;
}

/** Waits until `holds`, until the call is answered or ends, or for `CROSSING_MS`. */
async function until(own: OwnCall, holds: () => boolean): Promise<void> {
  const done = new AbortController();
  const look = () => (holds() || !isUnanswered(own.state)) && done.abort();
  const unsubscribe = own.subscribe(look);
  look();
  await pause(CROSSING_MS, done.signal);
  unsubscribe();
}
