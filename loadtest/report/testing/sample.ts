import { MODES } from '../../../shared/sealed-id/modes.ts';
import { atMost } from '../../scenario.ts';
import { estimate, summarize } from '../../statistics.ts';
import { newReport } from '../report.ts';

/** A report of made-up server figures. Its delays lie around `delayMs`, and `text` stands wherever text can. */
export function sampleReport({ delayMs = 10, text = 'A note' } = {}) {
  const delays = [delayMs - 0.1, delayMs, delayMs + 0.1];
  const ratio = estimate([1.04, 1.05, 1.06]);
  const report = newReport({ quick: false, target: false });
  report.machine.processor = text;
  report.outcomes.push({ part: 'server', state: 'measured', seconds: 1 });
  report.results.server = {
    rows: MODES.map((mode) => ({
      mode,
      queue: 100,
      calls: 3,
      failed: 0,
      meanMs: delayMs,
      p99Ms: delayMs + 0.1,
      cpuMsPerCall: 2,
      callsPerSecond: 500,
      delayMs: summarize(delays),
    })),
    modes: MODES.map((mode) => ({
      mode,
      cpuMsPerCall: estimate([2]),
      cpuRatio: ratio,
      delayMs: estimate(delays),
      delayRatio: ratio,
      paperDelayRatio: 1.3,
    })),
    worstCase: [],
    sustained: [],
    accounts: [],
    sipp: null,
    goals: [atMost(1.1, text, ratio), atMost(1, 'A stricter goal', ratio)],
    notes: [text],
    skipped: [],
  };
  return report;
}
