/** `SOTTO_SECTION_KEY` overrides `key` under `[section]`. An empty variable counts as unset. */
import { parse } from 'smol-toml';
import { OperatorError } from '../errors.ts';
import { keysIn, namesIn, type Shape, shapeAt } from './shape.ts';

export type Environment = Record<string, string | undefined>;
export type Table = Record<string, unknown>;

export const variableOf = (path: string[]): string => ['SOTTO', ...path].join('_').toUpperCase();

/** The version belongs to the file's own format. */
const KEYS = keysIn().filter(([name]) => name !== 'version');
/** These have no key, because they must not lie in the data folder. */
const SECRETS = ['SOTTO_DRACHTIO_SECRET', 'SOTTO_BACKUP_PASSPHRASE', 'SOTTO_KEYS_SECRET'];
const KNOWN = new Set([...KEYS.map(variableOf), ...SECRETS]);

/** Those that look like Sotto's, and mean nothing to it. */
export const strayVariables = (env: Environment): string[] =>
  Object.keys(env).filter((name) => /^SOTTO_/i.test(name) && env[name] && !KNOWN.has(name));

/** Writes the variables into `table`, and gives the keys that they have set. */
export function override(table: Table, env: Environment): string[][] {
  refuseMisspelt(env);
  const keys = KEYS.filter((path) => env[variableOf(path)]);
  for (const path of keys) {
    const section = path.slice(0, -1).reduce(sectionOf, table);
    section[path.at(-1) as string] = read(env[variableOf(path)] as string, shapeAt(path) as Shape);
  }
  return keys;
}

/** A stray variable outside every section may be a script's own, so only these stop the start. */
function refuseMisspelt(env: Environment): void {
  for (const name of strayVariables(env)) {
    const section = namesIn([]).find((candidate) => name.startsWith(`${variableOf([candidate])}_`));
    const secrets = SECRETS.filter((secret) => section && secret.startsWith(`${variableOf([section])}_`));
    const meant = section ? [...keysIn([section]).map(variableOf), ...secrets] : [];
    if (meant.length > 0)
      throw new OperatorError(`${name} is not a setting. Unset it, or use one of ${meant.join(', ')}.`);
  }
}

/** What stands in a section's place and is none stays there, for the schema to refuse. */
function sectionOf(table: Table, name: string): Table {
  table[name] ??= {};
  return typeof table[name] === 'object' ? (table[name] as Table) : {};
}

/** Text is taken as it is, and the rest as in TOML. A list may also be written with bare commas. */
function read(text: string, shape: Shape): unknown {
  if (shape.type === 'array' && !text.trimStart().startsWith('['))
    return text.split(',').map((item) => read(item.trim(), shape.items as Shape));
  if (!['array', 'boolean', 'integer', 'number'].includes(shape.type as string)) return text;
  try {
    return parse(`value = ${text}`).value;
  } catch {
    // The schema says what it should have been.
    return text;
  }
}
