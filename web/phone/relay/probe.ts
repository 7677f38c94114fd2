/** Finds the access relay that answers soonest. */
import type { AccessRelay } from '../../../shared/api/home.ts';
import { pause } from '../../base/waiting.ts';
import { release } from './release.ts';

/** The head start of UDP over TCP, and of TCP over TLS: as between the attempts of RFC 8305 section 5. */
const HEAD_START_MS = 300;
/**
 * The head start of the relay that a call has. A probe takes two round trips, so another must be 25 ms nearer to win.
 * A call that wandered between relays would show the other side a round trip through each.
 */
const KEEP_MS = 50;
/**
 * A busy device can spend UDP's whole head start on making its first connection. Over TCP, speech would then wait for
 * every lost packet. So a transport that had to start late also waits this long before it wins.
 */
const YIELD_MS = 250;
const DEADLINE_MS = 5000;

export interface Answer {
  relay: AccessRelay;
  url: string;
}

type Attempt = Answer & { delayMs: number; yields: boolean };

/** Gives true once `url` has granted an allocation, or false if `stop` aborts first. */
type Probe = (answer: Answer, stop: AbortSignal) => Promise<boolean>;

/**
 * Each URL is tried on a connection of its own, which ends at that relay and is then closed. The call gets one
 * URL only: with several, ICE would check a path through each, and their delays would place the user on a map.
 * `inUse` is the URL of a running call.
 */
export async function soonestRelay(
  relays: AccessRelay[],
  inUse: string | undefined,
  ended: AbortSignal,
  probe: Probe = ({ relay, url }, stop) => allocate(iceServerOf(url, relay.probe), stop),
): Promise<Answer | undefined> {
  const settled = new AbortController();
  const stop = AbortSignal.any([ended, settled.signal]);
  let first: Answer | undefined;
  async function attempt({ delayMs, yields, ...answer }: Attempt): Promise<void> {
    if (delayMs > 0) await pause(delayMs, stop);
    // A URL that this browser refuses is one that does not answer.
    if (stop.aborted || !(await probe(answer, stop).catch(() => false))) return;
    if (yields) await pause(YIELD_MS, stop);
    first ??= answer;
    settled.abort();
  }
  await Promise.race([Promise.all(scheduleOf(relays, inUse).map(attempt)), pause(DEADLINE_MS, stop)]);
  settled.abort();
  return first;
}

/** A call that needed TCP or TLS probably needs it again, so that transport does not wait for the others. */
function scheduleOf(relays: AccessRelay[], inUse: string | undefined): Attempt[] {
  const kept = relays.find(({ urls }) => urls.some((url) => url === inUse));
  return relays.flatMap((relay) =>
    relay.urls.map((url, rank) => {
      const isProven = inUse !== undefined && transportOf(url) === transportOf(inUse);
      const delayMs = (isProven ? 0 : rank * HEAD_START_MS) + (kept && relay !== kept ? KEEP_MS : 0);
      return { relay, url, delayMs, yields: rank > 0 && !isProven };
    }),
  );
}

/** A URL without its host and port. */
const transportOf = (url: string) => url.replace(/:[^?]*/, '');

/**
 * Some versions of WebKit refuse any query in a TURN URL (its bug 320931). UDP and TLS need none (RFC 7065 section 3),
 * so those versions lose only plain TCP.
 */
export const iceServerOf = (url: string, login: AccessRelay['call']): RTCIceServer => ({
  urls: url.replace(url.startsWith('turns:') ? '?transport=tcp' : '?transport=udp', ''),
  ...login,
});

/** Whether a call could have its allocation through that relay. A probe does not show it, because it ends at the relay. */
export async function reachesExit({ relay, url }: Answer, stop: AbortSignal): Promise<boolean> {
  if (relay.path === 'single') return true;
  const done = new AbortController();
  return allocate(iceServerOf(url, relay.call), AbortSignal.any([stop, done.signal])).finally(() =>
    done.abort(),
  );
}

const allocate = (server: RTCIceServer, stop: AbortSignal): Promise<boolean> =>
  new Promise((resolve, reject) => {
    stop.throwIfAborted();
    const connection = new RTCPeerConnection({ iceServers: [server], iceTransportPolicy: 'relay' });
    stop.addEventListener('abort', () => {
      release(connection);
      resolve(false);
    });
    connection.onicecandidate = ({ candidate }) => resolve(Boolean(candidate?.candidate));
    connection.createDataChannel('probe');
    connection.setLocalDescription().catch(reject);
  });
