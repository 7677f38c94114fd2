/** How well the other side's sound arrives, from the browser's statistics. None of it leaves the page. */
export type Grade = 'good' | 'fair' | 'poor';

/** Audio frames since the call began, and the latest round trip. */
export interface Reading {
  received: number;
  lost: number;
  /** Received, but not played. */
  dropped: number;
  roundTripMs: number | undefined;
}

export interface Quality {
  grade: Grade;
  lostPercent: number;
  roundTripMs: number | undefined;
}

/** The delays are twice the one-way 150 and 400 ms of ITU-T G.114. */
const LIMITS = [
  { grade: 'good', lostPercent: 3, roundTripMs: 300 },
  { grade: 'fair', lostPercent: 10, roundTripMs: 800 },
] as const;

export function readingOf(report: RTCStatsReport, dropped: number): Reading {
  const audio = [...report.values()].filter(({ kind }) => kind === 'audio');
  const inbound = audio.find(({ type }) => type === 'inbound-rtp');
  const seconds = audio.find(({ type }) => type === 'remote-inbound-rtp')?.roundTripTime;
  const roundTripMs = seconds === undefined ? undefined : Math.round(seconds * 1000);
  return { received: inbound?.packetsReceived ?? 0, lost: inbound?.packetsLost ?? 0, dropped, roundTripMs };
}

export function qualityBetween(before: Reading, after: Reading): Quality {
  const received = after.received - before.received;
  // The count goes down again when a packet that was given up arrives (RFC 3550 section 6.4.1).
  const lost = Math.max(0, after.lost - before.lost);
  const share = received > 0 ? (lost + after.dropped - before.dropped) / (received + lost) : 1;
  const lostPercent = Math.round(100 * Math.min(1, share));
  const { roundTripMs } = after;
  const met = LIMITS.find(
    (limit) => lostPercent < limit.lostPercent && (roundTripMs ?? 0) < limit.roundTripMs,
  );
  return { grade: met?.grade ?? 'poor', lostPercent, roundTripMs };
}
