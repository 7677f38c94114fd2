import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{loadtest,shared,server,web}/**/*.test.ts', 'scripts/**/*.test.js'],
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
});
