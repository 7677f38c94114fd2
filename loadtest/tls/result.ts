/** What `runTlsScenario(options: ScenarioOptions)` of `./index.ts` resolves to. */
import type { Goal } from '../scenario.ts';
import type { Estimate, Summary } from '../statistics.ts';
import type { CostModel } from './plan.ts';

/** Plain calls in one domain, by how the phones reach it. */
export interface TransportRow {
  /** The next four fields in words. */
  name: string;
  transport: 'udp' | 'tcp' | 'tls' | 'wss';
  /** Unless they last, the caller opens one for each call. */
  connections: 'lasting' | 'new' | 'resumed';
  certificate: 'rsa' | 'ecdsa' | null;
  mutual: boolean;
  calls: number;
  failed: number;
  delayMs: Summary;
  cpuMsPerCall: Estimate | null;
  /** Against UDP in the same rounds. */
  cpuRatio: Estimate | null;
}

/** A mix of traffic that the model was not fitted to. */
export interface MixRow {
  name: string;
  measuredCpuMs: number;
  predictedCpuMs: number;
  errorPercent: number;
}

export interface IdleClients {
  clients: number;
  /** The growth of the server's resident memory. */
  kilobytesEach: number;
}

export interface TlsResult {
  rows: TransportRow[];
  /** What `plan` takes. */
  model: CostModel | null;
  mixes: MixRow[];
  idle: IdleClients | null;
  goals: Goal[];
  /** Sentences for the report: the method, and what was left out and why. */
  notes: string[];
}
