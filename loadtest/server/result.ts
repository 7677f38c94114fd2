/** What `runServerScenario(options: ScenarioOptions)` of `./index.ts` resolves to. */
import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Goal } from '../scenario.ts';
import type { Estimate, Summary } from '../statistics.ts';

/** One row of PrivaSIP's tables 2 to 7: from the INVITE to the callee's ring, with `queue` calls in flight. */
export interface QueueRow {
  mode: Mode;
  queue: number;
  calls: number;
  failed: number;
  meanMs: number;
  p99Ms: number;
  /** Of both domains together, from the first INVITE to the end of the BYE. */
  cpuMsPerCall: number | null;
  callsPerSecond: number;
  delayMs: Summary;
}

/** One mode, from interleaved rounds. Ratios are against plain calls in the same rounds. */
export interface ModeCost {
  mode: Mode;
  cpuMsPerCall: Estimate | null;
  cpuRatio: Estimate | null;
  delayMs: Estimate;
  delayRatio: Estimate;
  /** The same ratio in the paper, with 1,000 calls queued. */
  paperDelayRatio: number;
}

/** The highest rate of arrivals at which no call failed and 99% rang within 250 ms. */
export interface SustainedRate {
  mode: Mode;
  callsPerSecond: number;
}

/** CPU per call in domains of many accounts, against domains of few. */
export interface AccountsCost {
  mode: Mode;
  few: number;
  many: number;
  cpuRatio: Estimate;
}

/** The same calls, through this build and through Kamailio or the baseline. */
export interface Comparison {
  /** Against what, and under which load. */
  name: string;
  ourCpuMsPerCall: Estimate;
  theirCpuMsPerCall: Estimate;
  cpuRatio: Estimate;
}

/** The same calls, on the edge and on drachtio-server. */
export interface EngineComparison {
  edgeCpuMsPerCall: Estimate;
  drachtioCpuMsPerCall: Estimate;
  cpuRatio: Estimate;
}

/** The same plain calls at the same rate, placed by the generator and by SIPp. */
export interface GeneratorCheck {
  generator: { calls: number; failed: number; meanMs: number; cpuMsPerCall: number };
  sipp: GeneratorCheck['generator'];
  cpuRatio: Estimate;
}

export interface ServerResult {
  /** The `server` list of report.json. */
  rows: QueueRow[];
  modes: ModeCost[];
  /** With as many decryptions as the paper's proxies make. */
  worstCase: ModeCost[];
  sustained: SustainedRate[];
  accounts: AccountsCost[];
  comparisons?: Comparison[];
  /** Each SIP engine in a process of its own, and the whole server on each. Absent without that program. */
  drachtio?: Record<'engine' | 'whole', EngineComparison>;
  sipp: GeneratorCheck | null;
  goals: Goal[];
  /** Sentences for the report: the method, and what was left out and why. */
  notes: string[];
  /** What this machine lacks, and what was left out for want of it. */
  skipped: string[];
}
