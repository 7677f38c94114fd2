/** Reads `deploy/Dockerfile` and its ignore file, so that the image's steps can be checked without Docker. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './shell.js';

const linesOf = (name) =>
  readFileSync(join(ROOT, 'deploy', name), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

/** Copies into `folder` what Docker would send to the build. It knows only the kinds of pattern that the file has. */
export function copyContext(folder) {
  const [first, ...rules] = linesOf('Dockerfile.dockerignore');
  if (first !== '*' || !rules.every((rule) => /^!?[\w./-]+$/.test(rule)))
    throw new Error('The ignore file must be "*" and then plain paths.');
  for (const [index, rule] of rules.entries()) {
    if (!rule.startsWith('!')) continue;
    const ignored = rules.slice(index).map((later) => join(ROOT, later));
    const filter = (path) => !ignored.includes(path);
    cpSync(join(ROOT, rule.slice(1)), join(folder, rule.slice(1)), { recursive: true, filter });
  }
}

/** The instructions of the stage with this name, or of the last stage, each as `[name, argument]`. */
export function stepsOf(stage) {
  const steps = linesOf('Dockerfile').map((line) => line.match(/^(\w+) (.*)/).slice(1));
  const from = steps.findLastIndex(
    ([name, text]) => name === 'FROM' && (!stage || text.endsWith(` AS ${stage}`)),
  );
  const next = steps.findIndex(([name], index) => name === 'FROM' && index > from);
  return steps.slice(from + 1, next < 0 ? undefined : next);
}
