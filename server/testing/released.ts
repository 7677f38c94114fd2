/** A data folder as the first release left it, and what is known to be in it. */
import { appendFile, cp, mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const FOLDER = new URL('../store/testing/vectors/first-release', import.meta.url);

export const RELEASED = JSON.parse(await readFile(new URL(`${FOLDER}.json`), 'utf8'));

/** A copy, with `settings` added. An ECDSA certificate makes each start of a server quicker. */
export async function releasedFolder(settings = '') {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  await cp(FOLDER, folder, { recursive: true });
  await appendFile(join(folder, 'sotto.toml'), `[tls]\nkey_type = "ecdsa"\n${settings}`);
  return folder;
}
