/** `entry.json`: an entry's relay key, and the homes that its operator has listed. */
import { randomBytes } from 'node:crypto';
import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import { OperatorError } from '../../base/errors.ts';
import { sha256 } from '../../base/hashes.ts';
import { readSecrets, writeSecrets } from '../../base/secret-files.ts';
import { pinnedHome } from '../../home/relay-plan/model.ts';
import { generateRelayKey } from '../../relay/addon/relay.ts';
import { joinHome } from '../../relay/standalone.ts';
import { homeSchema, readToken } from '../../relay/token.ts';

const STATE_FILE = 'entry.json';

const listedHome = z.object({
  ...pinnedHome.shape,
  ...homeSchema.shape,
  password: z.base64url(),
  /** The hash of the spent invitation, so that the command that joined can be run again as it is. */
  joinedBy: z.string(),
});
export type ListedHome = z.infer<typeof listedHome>;

const schema = z.object({
  version: z.literal(1),
  key: z.object({ privateKey: z.base64url(), publicKey: z.base64url() }),
  homes: z.array(listedHome).max(ENTRY_LIMITS.homes),
  /** Of the homes that were removed, so that a command which still names their tokens does not fail. */
  spent: z.array(z.string()).max(ENTRY_LIMITS.spentTokens),
});
export type EntryState = z.infer<typeof schema>;

export async function readState(data: string): Promise<EntryState> {
  const state = await readSecrets(join(data, STATE_FILE), schema);
  if (state) return state;
  throw new OperatorError(
    `No entry has joined a home in ${data}. Give --join the token from "sotto relay add --entry", or give --data.`,
  );
}

/** Differs whenever the file has been replaced. */
export async function stampOf(data: string): Promise<string> {
  const { ino, mtimeMs } = await stat(join(data, STATE_FILE));
  return `${ino} ${mtimeMs}`;
}

/** Gives the home, or nothing if it has been removed since this token was spent. */
export async function addHome(data: string, text: string): Promise<ListedHome | undefined> {
  const path = join(data, STATE_FILE);
  const token = readToken(text);
  const joinedBy = sha256(token.invitation);
  const state = (await readSecrets(path, schema)) ?? {
    version: 1,
    key: generateRelayKey(),
    homes: [],
    spent: [],
  };
  const known = state.homes.find((home) => home.joinedBy === joinedBy);
  if (known || state.spent.includes(joinedBy)) return known;
  const others = state.homes.filter(({ url }) => url !== token.home.url);
  if (others.length >= ENTRY_LIMITS.homes)
    throw new OperatorError(`An entry can serve ${ENTRY_LIMITS.homes} homes. Remove one first.`);

  const password = randomBytes(32).toString('base64url');
  const { home: pinned } = await joinHome(token, state.key.publicKey, password);
  if (!pinned)
    throw new OperatorError('That token is for a relay. Ask for one from "sotto relay add --entry".');
  if (others.some(({ domain }) => domain === pinned.domain)) {
    throw new OperatorError(
      `${token.home.url} says that it is ${pinned.domain}, which is listed at another URL. If it has moved, remove that home and ask for a new token.`,
    );
  }
  const home = { ...pinned, ...token.home, password, joinedBy };
  await mkdir(data, { recursive: true, mode: 0o700 });
  await writeSecrets(path, withHomes(state, [...others, home]));
  return home;
}

export async function removeHome(data: string, domain: string): Promise<void> {
  const state = await readState(data);
  const homes = state.homes.filter((home) => home.domain !== domain);
  if (homes.length === state.homes.length)
    throw new OperatorError('That home is not listed. "sotto entry list" shows the homes.');
  await writeSecrets(join(data, STATE_FILE), withHomes(state, homes));
}

function withHomes(state: EntryState, homes: ListedHome[]): EntryState {
  const gone = state.homes.filter((home) => !homes.includes(home)).map(({ joinedBy }) => joinedBy);
  return { ...state, homes, spent: [...state.spent, ...gone].slice(-ENTRY_LIMITS.spentTokens) };
}
