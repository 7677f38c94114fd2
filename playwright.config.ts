import { defineConfig } from '@playwright/test';
import { launchOptions } from './e2e/support/chromium.ts';

/** `npm run test:long` sets LONG_TESTS, and then only the long specs run. */
const isLong = Boolean(process.env.LONG_TESTS);
/** A whole file by its name, or one test by its tag. */
const LONG = /\.long\.spec\.ts|@long/;

// Playwright sets FORCE_COLOR for its workers. With both, Node would warn in the output of every command.
delete process.env.NO_COLOR;

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  ...(isLong ? { grep: LONG } : { grepInvert: LONG }),
  // Calls run in real time, and would starve each other on a small machine. Long specs also measure.
  workers: isLong ? 1 : 2,
  // A starved call gets a second try in CI, and is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: [['list'], ['./e2e/support/skip-reporter.ts']],
  forbidOnly: Boolean(process.env.CI),
  timeout: isLong ? 900_000 : 240_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: launchOptions(),
    permissions: ['microphone'],
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  },
});
