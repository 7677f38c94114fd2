import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { unbuilt } from '../../server/native/testing/relays.ts';
import type { RelayResult } from './result.ts';
import { coturnObstacle } from './servers.ts';

const MAIN = fileURLToPath(new URL('../../dist/server/cli/main.js', import.meta.url));

test('the quick benchmark measures every row, and says so if it leaves coturn out', async (context) => {
  context.skip(unbuilt, 'the addon is not built');
  const out = await mkdtemp(join(tmpdir(), 'sotto-'));
  context.onTestFinished(() => rm(out, { recursive: true }));
  const args = [MAIN, 'loadtest', 'relay', '--quick', '--json', '--out', out];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  const { cpu, roundTrip, throughput, goals, skipped }: RelayResult = JSON.parse(stdout).results.relay;
  const compared = process.env.CI === 'true' || !coturnObstacle();

  expect(roundTrip.map(({ bytes }) => bytes)).toEqual([350, 700, 1400]);
  expect([cpu.length, throughput.length, goals.length, skipped.length]).toEqual(
    compared ? [2, 4, 13, 0] : [2, 4, 7, 1],
  );
  for (const { measured } of goals) expect(measured.value).toBeTypeOf('number');
  for (const { delivered } of cpu) expect(delivered).toBeGreaterThan(0.5);
}, 120_000);
