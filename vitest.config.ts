import { configDefaults, defineConfig } from 'vitest/config';

/** `npm run test:long` sets LONG_TESTS, and then only the long tests run. */
const isLong = Boolean(process.env.LONG_TESTS);
const SOURCES = '{shared,server,web,loadtest}';

export default defineConfig({
  test: {
    include: isLong ? [`${SOURCES}/**/*.long.test.ts`] : [`${SOURCES}/**/*.test.ts`, 'scripts/**/*.test.js'],
    exclude: [...configDefaults.exclude, ...(isLong ? [] : ['**/*.long.test.ts'])],
    globalSetup: 'server/testing/global-setup.ts',
    // Most tests wait on sockets, so there are more workers than cores.
    maxWorkers: '150%',
    testTimeout: isLong ? 900_000 : 30_000,
    hookTimeout: 30_000,
  },
});
