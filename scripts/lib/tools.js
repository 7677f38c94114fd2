/** What the machine must bring, and what to say when it does not. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, onPath, outputOf, ROOT } from './shell.js';

export const CRATE = join(ROOT, 'native');

export const GET_A_COMPILER =
  process.platform === 'darwin'
    ? 'run `xcode-select --install`'
    : 'on Debian or Ubuntu, run `sudo apt install build-essential python3`';

const atLeast = (version, minimum) => version.localeCompare(minimum, 'en', { numeric: true }) >= 0;

/** Vite needs `require` of ES modules, which Node 21 and the first releases of 22 lack. */
export function checkNode(version = process.versions.node) {
  if (atLeast(version, '22.12') || (version.startsWith('20.') && atLeast(version, '20.19'))) return;
  throw new Failure(
    `Sotto needs Node 20.19, or 22.12 or later, and this is ${version}; get the LTS from https://nodejs.org.`,
  );
}

/** Why the addon cannot be built here, with the remedy; `undefined` if it can. */
export function rustObstacle() {
  if (!['linux', 'darwin'].includes(process.platform)) return 'it builds on Linux and macOS only';
  const version = outputOf(['cargo', '--version'])?.split(' ')[1];
  if (!version) return 'cargo is missing; install Rust from https://rustup.rs';
  const [, minimum] = readFileSync(join(CRATE, 'Cargo.toml'), 'utf8').match(/^rust-version = "(.+)"/m);
  if (!atLeast(version, minimum)) return `Rust ${version} is older than ${minimum}; see https://rustup.rs`;
  if (!process.env.CC && !onPath('cc')) return `a C compiler is missing; ${GET_A_COMPILER}`;
  return undefined;
}
