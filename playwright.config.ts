import { defineConfig } from '@playwright/test';
import { launchOptions } from './e2e/support/chromium.ts';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  // Calls run in real time, and would starve each other on a small machine.
  workers: 1,
  reporter: 'list',
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: launchOptions(),
    permissions: ['microphone'],
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  },
});
