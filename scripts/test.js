/**
 * `npm test`: sets up what is missing, then runs every check, the quickest first, up to the first failure.
 * `npm run test:quick` runs only the checks that need no build, no browser and no database.
 */
import { findChromium } from './lib/chromium.js';
import { installDependencies } from './lib/dependencies.js';
import { installAndBuild } from './lib/parts.js';
import { bin, Failure, IS_CI, main, outputOf, run, say } from './lib/shell.js';
import { CRATE, checkNode, rustObstacle } from './lib/tools.js';

/** With the flags of the addon's build, all three share one compile of AWS-LC. */
const AS_BUILT = ['--release', '--locked', '--quiet', '--features', 'sotto-native/testbed'];
/** The fuzz crate too. Its default feature would compile libFuzzer. */
const ALL_CODE = ['--workspace', '--all-targets', '--no-default-features'];

const cargo = (subcommand, component, ...args) => ({
  command: ['cargo', subcommand, ...args],
  cwd: CRATE,
  obstacle: () =>
    rustObstacle() ??
    (component && !outputOf(['cargo', subcommand, '--version'])
      ? `${component} is missing; run \`rustup component add ${component}\``
      : undefined),
});

const STATIC_CHECKS = {
  Lint: { command: bin('biome', 'ci', '--error-on-warnings') },
  Layers: { command: bin('depcruise', 'server', 'web', 'shared', 'loadtest') },
  'Server types': { command: bin('tsc', '--noEmit') },
  'Client types': { command: bin('tsc', '-p', 'web') },
  'End-to-end types': { command: bin('tsc', '-p', 'e2e') },
};

/** The protocols, the state machines and the manual. */
const QUICK_TESTS = [
  'shared/',
  'scripts/docs/',
  'server/sip/edge/core/',
  'server/sip/edge/syntax/',
  'server/sip/edge/transaction/',
  'server/sip/protocol/',
  'web/phone/call/',
];

const QUICK_CHECKS = { ...STATIC_CHECKS, 'Unit tests': { command: bin('vitest', 'run', ...QUICK_TESTS) } };

const ALL_CHECKS = {
  ...STATIC_CHECKS,
  'Unit tests': { command: bin('vitest', 'run') },
  'Rust format': cargo('fmt', 'rustfmt', '--all', '--check'),
  'Rust lint': cargo('clippy', 'clippy', ...AS_BUILT, ...ALL_CODE, '--', '-D', 'warnings'),
  'Rust tests': cargo('test', undefined, ...AS_BUILT),
  'End-to-end tests': { command: bin('playwright', 'test') },
};

await main(async () => {
  checkNode();
  const isQuick = process.argv[2] === 'quick';
  if (isQuick) await installDependencies();
  else {
    await installAndBuild();
    process.env.CHROMIUM = await findChromium();
  }

  const skipped = [];
  for (const [name, { command, obstacle, ...options }] of Object.entries(
    isQuick ? QUICK_CHECKS : ALL_CHECKS,
  )) {
    const reason = obstacle?.();
    if (reason && IS_CI) throw new Failure(`${name} cannot be skipped in CI: ${reason}.`);
    say(`\n== ${name}${reason ? ` skipped: ${reason}` : ''}`);
    if (reason) skipped.push(name);
    else if (!(await run(command, { stdout: process.stdout, ...options })))
      throw new Failure(`${name} failed.`);
  }
  say(skipped.length > 0 ? `\nPassed, but skipped: ${skipped.join(', ')}.` : '\nAll checks passed.');
});
