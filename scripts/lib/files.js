/** Notices changed inputs, and replaces outputs under programs that are using them. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** The files at or below a path, without the files and folders whose name matches `skip`. */
export function filesIn(path, skip) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path)
    .filter((name) => !skip?.test(name))
    .sort()
    .flatMap((name) => filesIn(join(path, name), skip));
}

/** Goes by names and contents, since a checkout changes times and a removal changes none. */
export function fingerprint(root, paths, skip) {
  const hash = createHash('sha256');
  for (const file of paths.flatMap((path) => filesIn(join(root, path), skip))) {
    const content = readFileSync(file);
    hash.update(`${relative(root, file)}\0${content.length}\0`).update(content);
  }
  return hash.digest('hex');
}

/**
 * Makes `target` hold just the files of `staged`. Each arrives by a rename, so no reader finds one missing
 * or half written, and a process that has mapped the old addon keeps it. Pages follow what they refer to.
 */
export function publish(staged, target) {
  const isPage = (name) => Number(name.endsWith('.html'));
  const names = filesIn(staged).map((file) => relative(staged, file));
  for (const name of names.sort((a, b) => isPage(a) - isPage(b))) {
    mkdirSync(dirname(join(target, name)), { recursive: true });
    renameSync(join(staged, name), join(target, name));
  }
  for (const name of existsSync(target) ? readdirSync(target, { recursive: true }) : []) {
    // The staged folders are still there, emptied.
    const wanted = names.includes(name) || existsSync(join(staged, name));
    if (!wanted) rmSync(join(target, name), { recursive: true, force: true });
  }
}
