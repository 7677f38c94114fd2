/** All that is secret in one run. A place may hold none of it, but for what its search excepts. */

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { openDomain } from '../../server/home/domain.ts';
import { Generations } from '../../server/home/keys/generations.ts';
import { findNeedles, type Needle, needlesOfId } from '../privacy/find-ids.ts';
import type { FileText } from './files.ts';

export type Kind =
  /** A client's. */
  | 'address'
  /** It never leaves a browser unencrypted: a password, a recovery code, an account's key, or a person's text. */
  | 'private'
  /** The half of a link that its home is never told. */
  | 'pin'
  /** The home sees it, and keeps a hash at most. */
  | 'credential'
  /** The home's database has it: an alias, or a push subscription. */
  | 'stored'
  /** The home's database had it. */
  | 'erased'
  /** In a file beside the database. */
  | 'domain key';

/** Random values are known by the field that carries them, in the API or in a file of keys. */
const FIELDS: Record<string, Kind> = {
  signInKey: 'credential',
  finish: 'credential',
  record: 'stored',
  recoveryKey: 'credential',
  password: 'credential',
  credential: 'credential',
  token: 'credential',
  alias: 'stored',
  endpoint: 'stored',
  privateKey: 'stored',
};
const KEY_FIELDS = new Set(['privateKey', 'key', 'invitations', 'turn']);

export class Secrets {
  /** By kind, or by a user's address. */
  readonly #needles = new Map<string, Map<string, Needle>>();

  addUser(address: string): void {
    for (const needle of needlesOfId(address)) this.#put(address, needle);
  }

  /** A token is also looked for as the bytes that it spells. */
  add(kind: Kind, value: string): string {
    const name = `${kind} ${value.slice(0, 24)}`;
    this.#put(kind, { name, bytes: value });
    const encoding = /^[\da-f]{32,}$/.test(value)
      ? 'hex'
      : /^[\w-]{22,}$/.test(value)
        ? 'base64url'
        : undefined;
    if (encoding) this.#put(kind, { name, bytes: Buffer.from(value, encoding).toString('latin1') });
    return value;
  }

  addFromApi(json: string): void {
    eachField(json, (field, value) => Object.hasOwn(FIELDS, field) && this.add(FIELDS[field] as Kind, value));
  }

  async addKeysOf(folder: string): Promise<void> {
    const read = (name: string) => readFile(join(folder, name), 'utf8');
    for (const name of ['keys.json', 'relay-keys.json'])
      eachField(await read(name), (field, value) => KEY_FIELDS.has(field) && this.add('domain key', value));
    for (const keys of await rotatingKeysIn(folder))
      eachField(
        JSON.stringify(keys),
        (field, value) => KEY_FIELDS.has(field) && this.add('domain key', value),
      );
    // A line from the middle, which is past the public modulus.
    this.add('domain key', (await read('ca.key')).split(/\r?\n/)[14] as string);
  }

  /** How many needles each kind or user has. */
  get counts(): Record<string, number> {
    return Object.fromEntries([...this.#needles].map(([group, needles]) => [group, needles.size]));
  }

  /** `except` has kinds, and the addresses of users. */
  foundIn(texts: string[], except: string[] = []): string[] {
    const groups = [...this.#needles].filter(([group]) => !except.includes(group));
    return findNeedles(
      groups.flatMap(([, needles]) => [...needles.values()]),
      texts,
    );
  }

  foundInFiles(files: FileText[], except: (path: string) => string[]): string[] {
    return files.flatMap(({ path, text }) =>
      this.foundIn([text], except(path)).map((one) => `${path}: ${one}`),
    );
  }

  #put(group: string, needle: Needle): void {
    this.#needles.set(group, (this.#needles.get(group) ?? new Map()).set(needle.bytes, needle));
  }
}

/** What a data folder may hold: the database has its own users, and the files beside it have the keys. */
export const ownTo = (users: string[]) => (path: string) =>
  path.startsWith('sotto.db') ? [...users, 'stored'] : ['domain key'];

function eachField(json: string, visit: (field: string, value: string) => unknown): void {
  JSON.parse(json, (field, value) => {
    if (typeof value === 'string') visit(field, value);
    return value;
  });
}

async function rotatingKeysIn(folder: string) {
  const domain = await openDomain(folder);
  const generations = new Generations(domain);
  const all = await generations.all();
  return Promise.all(all.map((one) => generations.keysOf(one))).finally(domain.close);
}
