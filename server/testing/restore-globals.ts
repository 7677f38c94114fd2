/** Test files share processes, so each must leave the clock and the globals as it found them. */
import { afterAll, vi } from 'vitest';

const { env } = process;

afterAll(() => {
  // A server replaces the environment with a copy, from which Vitest cannot take its stubs away.
  process.env = env;
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});
