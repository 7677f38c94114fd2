/** The parts of `dist/`, each built only when its inputs have changed. */
import * as fs from 'node:fs';
import { join } from 'node:path';
import { installDependencies } from './dependencies.js';
import { fingerprint, publish } from './files.js';
import { bin, Failure, outputOf, ROOT, run, say, withProgress } from './shell.js';
import { CRATE, rustObstacle } from './tools.js';

const DIST = join(ROOT, 'dist');
/** Holds the fingerprint of what each part was built from, and builds in progress. */
const STATE = join(DIST, '.build');
const NOT_INPUT = /^(\..*|target|testing|node_modules|.*\.test\.tsx?)$/;
const COMMON_INPUTS = ['shared', 'package.json', 'package-lock.json', 'tsconfig.json'];

const IS_PACKAGING = process.env.npm_lifecycle_event === 'prepare';

export const CLI = 'server/cli/main.js';

/** `compile` fills the `outputs` below an empty stand-in for `dist/`, and tells whether it succeeded. */
const PARTS = {
  server: {
    title: 'the server',
    inputs: ['loadtest', 'server', ...COMMON_INPUTS],
    outputs: ['loadtest', 'server', 'shared'],
    async compile(stage) {
      // Checking types is the job of `npm test`.
      if (!(await run(bin('tsc', '--noCheck', '--outDir', stage)))) return false;
      if (fs.existsSync(join(stage, CLI))) fs.chmodSync(join(stage, CLI), 0o755);
      return true;
    },
  },
  web: {
    title: 'the web client',
    inputs: ['web', 'loadtest', ...COMMON_INPUTS],
    outputs: ['web', 'webcat', 'bench'],
    async compile(stage) {
      // Any other value would give other bytes, with this folder's path in them.
      const env = { ...process.env, NODE_ENV: 'production' };
      const vite = (source, output) => {
        const options = ['--logLevel', 'warn', '--outDir', join(stage, output), '--emptyOutDir'];
        return run(bin('vite', 'build', '-c', `${source}/vite.config.ts`, ...options), { env });
      };
      return (
        (await vite('web', 'web')) &&
        (await vite('web/entries/guest', 'web/guest')) &&
        vite('loadtest', 'bench')
      );
    },
  },
  addon: {
    title: 'the native addon',
    note: 'the first time takes a minute or two',
    inputs: ['src', 'build.rs', 'Cargo.toml', 'Cargo.lock'].map((name) => `native/${name}`),
    outputs: ['native'],
    obstacle: rustObstacle,
    options: IS_PACKAGING ? [] : ['--features', 'sotto-native/testbed'],
    async compile(stage, options, tell) {
      const manifest = ['--manifest-path', join(CRATE, 'Cargo.toml')];
      if (!(await compileCrates(['--locked', '--quiet', ...manifest, ...options], tell))) return false;
      // Cargo knows where CARGO_TARGET_DIR or its own configuration has sent the library.
      const metadata = outputOf(['cargo', 'metadata', '--no-deps', '--format-version=1', ...manifest]);
      const library = `release/libsotto_native.${process.platform === 'darwin' ? 'dylib' : 'so'}`;
      fs.mkdirSync(join(stage, 'native'));
      fs.copyFileSync(join(JSON.parse(metadata).target_directory, library), join(stage, 'native/sotto.node'));
      return true;
    },
  },
};

async function compileCrates(options, tell) {
  const [needed, compiled] = [new Set(), new Set()];
  const list = ['cargo', 'tree', '--edges=no-dev', '--prefix=none', '--no-dedupe', ...options];
  if (!(await run(list, { onLine: (line) => needed.add(line) }))) return false;
  return run(['cargo', 'build', '--release', '--message-format=json-render-diagnostics', ...options], {
    onLine(line) {
      const { reason, target, package_id } = JSON.parse(line);
      if (reason === 'compiler-artifact' && !target.kind.includes('custom-build')) compiled.add(package_id);
      tell(`${compiled.size} of ${needed.size} crates`);
    },
  });
}

export async function build(names = Object.keys(PARTS)) {
  if (!names.every((name) => Object.hasOwn(PARTS, name))) {
    throw new Failure(`The parts that can be built are: ${Object.keys(PARTS).join(', ')}.`);
  }
  fs.mkdirSync(STATE, { recursive: true });
  for (const name of names) await buildPart(PARTS[name], join(STATE, name));
}

/** The addon needs no dependency, so it is built beside all the rest. */
export async function installAndBuild() {
  const rest = installDependencies().then(() => build(['server', 'web']));
  const outcomes = await Promise.allSettled([rest, build(['addon'])]);
  for (const { status, reason } of outcomes) if (status === 'rejected') throw reason;
}

async function buildPart({ title, note, inputs, outputs, obstacle, options = [], compile }, stamp) {
  const wanted = fingerprint(ROOT, [...inputs, 'scripts/lib/parts.js'], NOT_INPUT) + options;
  const isThere = [stamp, ...outputs.map((output) => join(DIST, output))].every(fs.existsSync);
  if (isThere && fs.readFileSync(stamp, 'utf8') === wanted) return;

  const reason = obstacle?.();
  if (reason) {
    // What other sources once made would not fit the rest.
    for (const output of outputs) fs.rmSync(join(DIST, output), { recursive: true, force: true });
    return say(`Going on without ${title}: ${reason}.`);
  }

  const stage = fs.mkdtempSync(`${stamp}-`);
  try {
    const isBuilt = await withProgress(`Building ${title}`, note, (tell) => compile(stage, options, tell));
    if (!isBuilt) throw new Failure(`Building ${title} failed; the cause is above.`);
    fs.rmSync(stamp, { force: true });
    for (const output of outputs) publish(join(stage, output), join(DIST, output));
    fs.writeFileSync(stamp, wanted);
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
}
