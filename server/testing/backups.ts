/** Backups in tests, and what a thief looks for in them and in a data folder. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { onTestFinished } from 'vitest';
import { backUp } from '../app/backup/backup.ts';

export const IDENTITY = await generateX25519Identity();
export const RECIPIENT = await identityToRecipient(IDENTITY);
/** What `restore` needs for a file from `backUpToKey`. */
export const OPENERS = { identities: [IDENTITY] };

export const backUpToKey = (domain, file, signal = undefined) =>
  backUp({ ...domain, config: { ...domain.config, backup: { recipient: RECIPIENT } } }, file, signal);

/** Until the test ends. An empty value unsets a variable. */
export function setEnvironment(variables) {
  const { env } = process;
  onTestFinished(() => void Object.assign(process, { env }));
  process.env = { ...env, ...variables };
}

/** The content of every file below a folder, by its path. */
export async function filesBelow(folder) {
  const files = {};
  for (const name of await readdir(folder, { recursive: true })) {
    // It may be a folder, or be gone by now.
    const content = await readFile(join(folder, name)).catch(() => undefined);
    if (content) files[name] = content;
  }
  return files;
}

/** A part of each private key in a folder that is not locked. */
export async function privateKeysIn(folder) {
  const read = (name) => readFile(join(folder, name), 'utf8');
  const [keys, relay] = [JSON.parse(await read('keys.json')), JSON.parse(await read('relay-keys.json'))];
  return {
    signing: keys.signing.privateKey,
    master: keys.invitations,
    ca: (await read('ca.key')).split('\n')[14].trim(),
    relay: relay.privateKey,
    turn: relay.turn,
  };
}

/** The names of those `secrets` that stand in one of the `contents`, as they are or in Base64. */
export const foundIn = (contents, secrets) =>
  Object.keys(secrets).filter((name) => {
    const inBase64 = [0, 1, 2].map((skip) => btoa(secrets[name].slice(skip)).slice(0, -4));
    return [secrets[name], ...inBase64].some((form) => contents.some((content) => content.includes(form)));
  });
