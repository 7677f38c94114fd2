import type { Goal } from '../scenario.ts';
import type { Estimate } from '../statistics.ts';

export const ROLES = ['access', 'middle', 'exit'] as const;
export type Role = (typeof ROLES)[number];

/** CPU time is user and system time, in microseconds for each packet that a process passed on. */
export interface CpuRow {
  /** How the packets arrive. */
  load: string;
  /** Each way. */
  packetsPerSecond: number;
  /** The share of the packets that came back. */
  delivered: number;
  /** The median, through all three relays and back, and through coturn below. */
  roundTripMs: number;
  roles: Record<Role, { cpu: Estimate; ofCoturn: Estimate | null }>;
  coturn: { cpu: Estimate; delivered: number; roundTripMs: number } | null;
}

/** In microseconds. */
export interface RoundTripRow {
  bytes: number;
  without: Estimate;
  with: Estimate;
  increasePercent: Estimate;
  /** The same for `--baseline`. */
  baselinePercent?: Estimate | undefined;
  paperPercent: number;
}

/** In Mbit/s of payload. */
export interface ThroughputRow {
  bytes: number;
  /** What each relay does to the header: the paper's encryption and decryption options. */
  option: 'sealing' | 'opening';
  without: Estimate;
  with: Estimate;
  dropPercent: Estimate;
  /** The same for `--baseline`. */
  baselinePercent?: Estimate | undefined;
  paperPercent: number;
}

/** Resident memory of the entry's process, before its first client and with all of them. */
export interface IdleEntry {
  clients: number;
  emptyMegabytes: number;
  megabytes: number;
  /** What `megabytes` is the mean of. */
  readings: number[];
}

export interface RelayResult {
  quick: boolean;
  cpu: CpuRow[];
  roundTrip: RoundTripRow[];
  throughput: ThroughputRow[];
  entry?: IdleEntry | undefined;
  goals: Goal[];
  /** What was left out, and why. */
  skipped: string[];
}
