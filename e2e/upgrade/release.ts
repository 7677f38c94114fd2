/** The released Sotto, built from this repository's history. So its data is real, and no private key is checked in. */
import { execFile, spawnSync } from 'node:child_process';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Daemon, type Domain, test, type Workspace } from '../support/index.ts';

const RELEASE = 'e848293';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Builds the server, and the `pages` whose Vite configurations are in those folders. There is no addon, and so no relay. */
export async function buildRelease(workspace: Workspace, pages: string[] = []) {
  const cwd = await workspace.folder();
  const run = async (command: string, ...args: string[]) =>
    (await promisify(execFile)(command, args, { cwd })).stdout;
  const { status } = spawnSync('git', ['archive', '--output', join(cwd, 'release.tar'), RELEASE], {
    cwd: ROOT,
  });
  test.skip(status !== 0, `this checkout's history lacks the release ${RELEASE}`);
  await run('tar', '-xf', 'release.tar');
  await symlink(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  await run('node_modules/.bin/tsc', '--noCheck');
  for (const page of pages)
    await run('node_modules/.bin/vite', 'build', '--config', `${page}/vite.config.ts`);
  const main = join(cwd, 'dist/server/cli/main.js');

  return {
    /** Runs one of its commands on the domain's data folder. */
    async sotto<T>({ data }: Domain, ...args: string[]): Promise<T> {
      return JSON.parse(await run(process.execPath, main, ...args, '--data', data, '--json'));
    },

    /** Runs JavaScript that can import the release's modules from `./dist/`. */
    evaluate: (script: string) => run(process.execPath, '--input-type=module', '--eval', script),

    async serve({ data, url }: Domain): Promise<Daemon> {
      const server = new Daemon(process.execPath, [main, 'serve', '--data', data]);
      workspace.defer(() => server.stop());
      await server.ready(async () => (await fetch(`${url}/healthz`)).ok);
      return server;
    },
  };
}
