import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from '@playwright/test';

/** Debian keeps daemons here, outside an ordinary user's PATH. */
const DAEMONS = '/usr/sbin';

/** The path of the first of these programs that is installed. */
export function findProgram(...names: string[]): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), DAEMONS];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Skips the running test or group for want of a system peer. In CI, where a skip goes unseen, it fails. */
export function requirePeer(present: unknown, reason: string): asserts present {
  if (present) return;
  if (process.env.CI === 'true') throw new Error(reason);
  test.skip(true, reason);
}

/** The path of a system peer, or `requirePeer`'s skip. */
export function requireProgram(name: string, debianPackage = name): string {
  const path = findProgram(name);
  requirePeer(path, `${name} is not installed (apt-get install ${debianPackage})`);
  return path;
}
