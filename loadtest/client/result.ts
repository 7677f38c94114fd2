import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Goal } from '../scenario.ts';
import type { Estimate, Summary } from '../statistics.ts';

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
  /** Missing without the addon. */
  entry?: EntryCost | undefined;
  goals: Goal[];
  notes: string[];
  skipped: string[];
}
