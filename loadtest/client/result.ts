import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Goal } from '../scenario.ts';
import type { Estimate, Summary } from '../statistics.ts';
import type { FirstLoadRow } from './first-load-result.ts';

export const SPEEDS = ['full', 'throttled'] as const;
export type Speed = (typeof SPEEDS)[number];

/** One row of PrivaSIP's table 1. */
export interface InviteRow {
  speed: Speed;
  mode: Mode;
  delayMs: Summary;
  /** Against plain, at the same speed and in the same rounds. */
  ratio: Estimate;
}

export const STEPS = ['connect', 'register', 'firstAudio'] as const;
export type Step = (typeof STEPS)[number];

/** On the throttled client. */
export interface SetupRow {
  step: Step;
  withoutTlsMs: Summary;
  withTlsMs: Summary;
  ratio: Estimate;
}

/** From pressing "Call" to the first sound, at full speed. */
export interface EntryCost {
  directMs: Summary;
  entryMs: Summary;
  ratio: Estimate;
}

export const WAITS = ['answer', 'change'] as const;
export type Wait = (typeof WAITS)[number];

/** At full speed and with TLS, for the side that waits longer. */
export interface WaitRow {
  wait: Wait;
  way: 'direct' | 'entry' | 'guest';
  ms: Summary;
  baseline?: { ms: Summary; ratio: Estimate } | undefined;
}

const WAIT_NAMES = { answer: 'Answer to sound', change: 'Silence at a change of network' };
const WAY_NAMES = { direct: 'directly', entry: 'through an entry', guest: 'for a guest' };

export const nameOf = ({ wait, way }: WaitRow): string => `${WAIT_NAMES[wait]}, ${WAY_NAMES[way]}`;

export interface ClientResult {
  chromium: string;
  /** The factor asked for, and those measured for two kinds of work. */
  throttle: { asked: number; script: Estimate; webCrypto: Estimate };
  invites: InviteRow[];
  setup: SetupRow[];
  /** The part of `connect` that is TLS. */
  handshakeMs: Summary;
  /** At full speed and with TLS, until both sides hear the other. */
  answerToSoundMs: Summary | null;
  /** Both are missing without the addon. */
  waits?: WaitRow[];
  entry?: EntryCost | undefined;
  /** Missing without the addon. */
  firstLoad?: FirstLoadRow[] | undefined;
  goals: Goal[];
  notes: string[];
  skipped: string[];
}
