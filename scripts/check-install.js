/**
 * `npm run check:install [-- tarball|git|image]`: installs Sotto outside the checkout as an operator would, and has
 * two browsers call through it. The git URL gives the last commit, and `image` runs the Dockerfile's build stage
 * without Docker. It compiles much, and so is no part of `npm test`.
 */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findChromium } from './lib/chromium.js';
import { installDependencies } from './lib/dependencies.js';
import { copyContext, stepsOf } from './lib/image.js';
import { bin, Failure, main, outputOf, ROOT, run, say } from './lib/shell.js';

const GIT_URL = `git+${pathToFileURL(ROOT)}`.replace(/\/$/, '');

async function must(what, command, options) {
  if (!(await run(command, options))) throw new Failure(`${what} failed; the cause is above.`);
}

const install = (source, cwd, env = process.env) =>
  must('The install', ['npm', 'install', '--no-audit', '--no-fund', source], { cwd, env });

const WAYS = {
  async tarball(folder) {
    await must('Packing', ['npm', 'pack', '--loglevel=error', '--pack-destination', folder]);
    const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'));
    // Rust's tools are hidden behind ones that fail, and leave a mark.
    const [shims, mark] = [join(folder, 'shims'), join(folder, 'rust-was-run')];
    mkdirSync(shims);
    for (const tool of ['cargo', 'rustc'])
      writeFileSync(join(shims, tool), `#!/bin/sh\ntouch '${mark}'\nexit 1\n`, { mode: 0o755 });
    await install(`./${tarball}`, folder, { ...process.env, PATH: shims + delimiter + process.env.PATH });
    if (existsSync(mark)) throw new Failure('Installing the tarball asked for Rust.');
  },

  git: (folder) => install(`${GIT_URL}#${outputOf(['git', 'rev-parse', 'HEAD']).trim()}`, folder),

  /** This machine's Node and Rust stand for the base images', and `folder` for `/opt/sotto`. */
  async image(folder) {
    const places = { '/src': join(folder, 'src'), '/tmp': join(folder, 'tmp'), '/opt/sotto': folder };
    for (const place of Object.values(places)) mkdirSync(place, { recursive: true });
    let cwd;
    for (const [name, text] of stepsOf('build')) {
      if (name === 'WORKDIR') cwd = places[text] ?? join(folder, text);
      if (name === 'COPY' && text === '. .') copyContext(cwd);
      if (name === 'RUN')
        await must(text, ['sh', '-c', text.replaceAll(' /tmp', ` '${places['/tmp']}'`)], { cwd });
    }
  },
};

await main(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS);
  if (!names.every((name) => Object.hasOwn(WAYS, name)))
    throw new Failure('Give tarball, git, image, or nothing.');
  await installDependencies();
  const CHROMIUM = await findChromium();

  for (const name of names) {
    say(`\n== From the ${name === 'git' ? 'git URL' : name}`);
    const folder = mkdtempSync(join(tmpdir(), 'sotto-install-'));
    try {
      writeFileSync(
        join(folder, 'package.json'),
        JSON.stringify({
          allowScripts: {
            'better-sqlite3': true,
            bufferutil: false,
            [GIT_URL]: true,
            [`file:${join(folder, `sotto-${process.env.npm_package_version}.tgz`)}`]: true,
          },
        }),
      );
      await WAYS[name](folder);
      const INSTALLED_SOTTO = join(folder, 'node_modules/.bin/sotto');
      await must('The command', [INSTALLED_SOTTO, '--help'], { cwd: folder, stdout: 'ignore' });
      const env = { ...process.env, CHROMIUM, INSTALLED_SOTTO, LONG_TESTS: 'true' };
      await must('The call', bin('playwright', 'test', 'installed'), { env });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  say(`\nInstalled and called: ${names.join(', ')}.`);
});
