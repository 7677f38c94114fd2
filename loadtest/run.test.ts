import { expect, test } from 'vitest';
import { gapsOf, newReport } from './report/report.ts';
import { runParts } from './run.ts';
import { Unavailable } from './scenario.ts';

async function run(runners, settings = {}) {
  const report = newReport({ quick: true, target: false });
  const saved = [];
  await runParts(Object.keys(runners), runners, report, {
    quick: true,
    signal: new AbortController().signal,
    limitMs: 60_000,
    graceMs: 10,
    progress() {},
    onOutcome: async () => void saved.push(Object.keys(report.results)),
    ...settings,
  });
  return { report, saved, states: report.outcomes.map(({ state }) => state) };
}

const measure = async () => ({});

test('a part that fails or is skipped loses nothing of the others, and says why', async () => {
  const { report, saved } = await run({
    server: measure,
    tls: () => Promise.reject(new Error('It broke.\n  at some length')),
    client: () => Promise.reject(new Unavailable('No Chromium.')),
    relay: async () => ({ skipped: ['No coturn.'] }),
  });
  expect(saved).toEqual([['server'], ['server'], ['server'], ['server', 'relay']]);
  expect(gapsOf(report)).toEqual([
    'tls failed: It broke.',
    'client was skipped: No Chromium.',
    'relay: No coturn.',
  ]);
});

test('a part that hangs is told to stop, and then left behind', async () => {
  let told;
  const hang = ({ signal }) => {
    told = signal;
    return new Promise(() => {});
  };
  const { states } = await run({ server: hang, tls: measure }, { limitMs: 10 });
  expect(told.aborted).toBe(true);
  expect(states).toEqual(['failed', 'measured']);
});

test('an interruption keeps what is measured, and starts nothing more', async () => {
  const stop = new AbortController();
  const interrupted = async ({ signal }) => {
    stop.abort();
    signal.throwIfAborted();
  };
  const { report, states } = await run(
    { server: measure, tls: interrupted, client: measure },
    { signal: stop.signal },
  );
  expect(states).toEqual(['measured', 'stopped', 'stopped']);
  expect(Object.keys(report.results)).toEqual(['server']);
});
