import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';

/** `npm run test:long` sets LONG_TESTS, and then only the long tests run. */
const isLong = Boolean(process.env.LONG_TESTS);
const SOURCES = '{shared,server,web,loadtest}';

/** These replace modules or globals, or count objects on the heap. So each needs a process of its own. */
const ISOLATED = [
  'web/**/*.test.ts',
  'server/app/tests/soak.test.ts',
  'server/calls/process-hangs.test.ts',
  'server/home/federation/{allowed-hops,directory}.test.ts',
  'server/home/keys/addon-loading.test.ts',
  'server/home/relay-plan/topology.test.ts',
  'server/sip/drachtio-server/server.test.ts',
];

const project = (name: string, include: string[], exclude: string[], isolate: boolean) => ({
  test: {
    name,
    include,
    exclude: [...configDefaults.exclude, ...exclude],
    isolate,
    setupFiles: 'server/testing/restore-globals.ts',
    testTimeout: isLong ? 900_000 : 30_000,
    hookTimeout: 30_000,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'server/testing/global-setup.ts',
    // Most tests wait on sockets, so there are more workers than cores. A long one may need all the cores.
    maxWorkers: isLong ? 1 : 2 * availableParallelism(),
    projects: isLong
      ? [project('long', [`${SOURCES}/**/*.long.test.ts`], [], true)]
      : [
          // Loading the server takes longer than most files' tests, so these files share their processes.
          project(
            'shared',
            [`${SOURCES}/**/*.test.ts`, 'scripts/**/*.test.js'],
            ['**/*.long.test.ts', ...ISOLATED],
            false,
          ),
          project('isolated', ISOLATED, ['**/*.long.test.ts'], true),
        ],
  },
});
