/** Reads the file and the environment. A message names the key or variable, never its value: that may be secret. */
import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { OperatorError } from '../errors.ts';
import { readText } from '../files.ts';
import { type Environment, override, type Table, variableOf } from './environment.ts';
import { type Config, schema } from './schema.ts';
import { expected, keysIn, namesIn, shapeAt } from './shape.ts';

export const CONFIG_FILE = 'sotto.toml';
/** Such as the no-break space that comes along from a web page. */
const INVISIBLE = /(?![ \t\r])[\p{Z}\p{C}]/u;

export async function readConfig(folder: string, env: Environment = process.env): Promise<Config> {
  const path = join(folder, CONFIG_FILE);
  const text = await readText(path).catch((error) => {
    if (error.code !== 'ENOENT') throw error;
    throw new OperatorError(
      `There is no domain in ${folder}. Run "sotto init --domain NAME", or give --data.`,
    );
  });
  return parseConfig(text, path, env);
}

export function parseConfig(text: string, path: string, env: Environment): Config {
  const table = parseToml(text, path);
  const overridden = override(table, env);
  const { data, error } = schema.safeParse(table);
  if (data) return data;

  const faults = error.issues.map((issue) => {
    // An item's place in its list ends the path.
    const key = issue.path.filter((part) => typeof part === 'string');
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((name) => unknown(key, name, path)).join(' ');
    const shape = shapeAt(key);
    const remedy = issue.code === 'custom' || !shape ? issue.message : `expected ${expected(shape)}`;
    const variables = overridden.filter((set) => key.every((name, i) => set[i] === name)).map(variableOf);
    if (variables.includes(variableOf(key))) return `Correct ${variableOf(key)}: ${remedy}.`;
    const isMissing = key.reduce<unknown>((value, name) => (value as Table)?.[name], table) === undefined;
    const places = [`${key.join('.')} ${isMissing ? 'to' : 'in'} ${path}`, ...variables].join(', or ');
    return `${isMissing ? 'Add' : 'Correct'} ${places}: ${remedy}.`;
  });
  throw new OperatorError([...new Set(faults)].join(' '));
}

function parseToml(text: string, path: string): Table {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of its message quotes the file.
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const at = text.split('\n')[error.line - 1]?.[error.column - 1] ?? '';
    const code = at.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    const cause = INVISIBLE.test(at) ? `it has the invisible character U+${code}` : reason;
    throw new OperatorError(
      `${path} is not valid TOML in UTF-8. Correct line ${error.line}, column ${error.column}: ${cause}.`,
    );
  }
}

/** Most often the key is right, and the line with its section's name is still a comment. */
function unknown(section: string[], name: string, path: string): string {
  const homes = keysIn().flatMap((key) => (key.length === 2 && key[1] === name ? `[${key[0]}]` : []));
  const remedy =
    homes.length > 0
      ? `Put it under ${homes.join(' or ')}, with no # before that line`
      : `Remove it, or use one of ${namesIn(section).join(', ')}`;
  return `${JSON.stringify([...section, name].join('.'))} in ${path} is not a setting. ${remedy}.`;
}
