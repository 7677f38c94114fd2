/** `npm run test:long [-- FILTER...]`: the soaks and full-length runs, which take too long for `npm test`. */
import { findChromium } from './lib/chromium.js';
import { build } from './lib/parts.js';
import { bin, Failure, main, run } from './lib/shell.js';
import { checkNode } from './lib/tools.js';

const ON_SHARED_STORES = [
  'server/http/routes',
  'server/home/links',
  'server/home/push',
  'server/calls',
  'web/features/messages/mailbox',
];

await main(async () => {
  checkNode();
  await build();
  process.env.CHROMIUM = await findChromium();
  process.env.LONG_TESTS = 'true';

  const filters = process.argv.slice(2);
  for (const command of [
    bin('vitest', 'run', '--passWithNoTests', ...filters),
    bin('playwright', 'test', '--pass-with-no-tests', ...filters),
  ]) {
    if (!(await run(command, { stdout: process.stdout }))) throw new Failure('Long tests failed.');
  }

  // Tests of whole domains once more, with every domain on PostgreSQL and Redis.
  if (filters.length > 0) return;
  Object.assign(process.env, { LONG_TESTS: '', TEST_STORES: 'shared' });
  if (!(await run(bin('vitest', 'run', ...ON_SHARED_STORES), { stdout: process.stdout })))
    throw new Failure('The tests failed on the shared stores.');
});
