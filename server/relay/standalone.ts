/** `sotto relay`: a relay on a machine of its own. It calls its home, so it opens no port for control. */
import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { RenewingCertificate } from '../base/certificates/renewing-certificate.ts';
import { OperatorError } from '../base/errors.ts';
import { sha256 } from '../base/hashes.ts';
import type { Log } from '../base/log.ts';
import { FetchError, fetchJson } from '../base/network/fetch-json.ts';
import { readSecrets, writeSecrets } from '../base/secret-files.ts';
import { DATE_ERRORS } from '../home/federation/clocks.ts';
import {
  type Assignment,
  assignment,
  idOf,
  type Join,
  orders,
  RELAY_ROUTES,
  type Site,
  welcome,
} from '../home/relay-plan/model.ts';
import { generateRelayKey, isRelayAvailable } from './addon/relay.ts';
import { type RunningRelay, runRelay } from './runner.ts';
import { homeSchema, readToken, type Token } from './token.ts';

const STATE_FILE = 'relay.json';
const WRONG_DATE =
  "By this machine's clock, the home's certificate is not valid. Check this clock, and the certificate.";

/** With the last assignment in it, a relay can start while its home is down. */
const stateSchema = z.object({
  version: z.literal(1),
  key: z.object({ privateKey: z.base64url(), publicKey: z.base64url() }),
  home: homeSchema,
  password: z.base64url(),
  /** The hash of the spent invitation, so that the command that joined can be run again as it is. */
  joinedBy: z.string(),
  assignment,
});

export interface StandaloneOptions {
  data: string;
  /** From `sotto relay add`; needed the first time. */
  join?: string | undefined;
  /** The local address, if it is not the one by which others know the relay. */
  bind?: string | undefined;
  certificates?: RenewingCertificate | undefined;
  log: Log;
}

export interface Standalone extends RunningRelay {
  id: string;
  site: Site;
  /** Resolves when the home has said that it no longer knows this relay. */
  removed: Promise<void>;
}

export async function startStandalone(options: StandaloneOptions): Promise<Standalone> {
  const { data, certificates, log } = options;
  if (!isRelayAvailable())
    throw new OperatorError('The relay is not built. Install Rust and run "npm run build".');
  const path = join(data, STATE_FILE);
  const token = options.join === undefined ? undefined : readToken(options.join);
  let stored = await readSecrets(path, stateSchema);
  if (token && stored?.joinedBy !== sha256(token.invitation)) {
    await mkdir(data, { recursive: true, mode: 0o700 });
    const [key, password] = [generateRelayKey(), randomBytes(32).toString('base64url')];
    const { home: pinned, ...first } = await joinHome(token, key.publicKey, password);
    if (pinned)
      throw new OperatorError('That token was for "sotto entry", and is now used. Ask for a new one.');
    stored = {
      version: 1,
      key,
      home: token.home,
      password,
      joinedBy: sha256(token.invitation),
      assignment: first,
    };
    await writeSecrets(path, stored);
  }
  if (!stored) {
    throw new OperatorError(
      `No relay has joined in ${data}. Run "sotto relay add" at its home, or give --data.`,
    );
  }
  const state = stored;
  const { site } = state.assignment;
  if (site.tls && !certificates) {
    throw new OperatorError(`This relay serves TLS. Give --cert and --key, for the name ${site.tls.name}.`);
  }

  const closed = new AbortController();
  let onRemoved = () => {};
  const removed = new Promise<void>((resolve) => {
    onRemoved = resolve;
  });
  let inTouch = true;

  async function sync(reaches: string[]): Promise<Assignment | undefined> {
    let answer: z.infer<typeof orders>;
    try {
      const request = { post: { version: 1, reaches }, bearer: state.password, signal: closed.signal };
      answer = orders.parse(await fetchJson(state.home.url + RELAY_ROUTES.sync, state.home, request));
    } catch (error) {
      const { code = 'invalid' } = error as FetchError;
      if (code === 'http_410') onRemoved();
      else if (inTouch && !closed.signal.aborted)
        log.warn(
          { code },
          DATE_ERRORS.has(code)
            ? `${WRONG_DATE} The relay goes on.`
            : 'The home does not answer. The relay goes on.',
        );
      inTouch = false;
      return undefined;
    }
    if (!inTouch) log.info('The home answers again');
    inTouch = true;
    const { time, ...next } = answer;
    if (time !== undefined) relay.setHomeTime(time);
    if (!isDeepStrictEqual(next, state.assignment)) {
      state.assignment = next;
      await writeSecrets(path, state).catch((err) =>
        log.error({ err }, 'The assignment could not be stored'),
      );
    }
    return next;
  }

  const bind = options.bind ?? site.address;
  const relay = runRelay({
    key: state.key,
    assignment: state.assignment,
    bind: [bind],
    certificates,
    sync,
    log,
  });
  return {
    ...relay,
    id: idOf(state.key.publicKey),
    site,
    removed,
    close() {
      closed.abort();
      return relay.close();
    },
  };
}

/** Spends the token. */
export async function joinHome({ home, invitation }: Token, publicKey: string, password: string) {
  const post: Join = { version: 1, invitation, publicKey, password };
  try {
    return welcome.parse(await fetchJson(home.url + RELAY_ROUTES.join, home, { post }));
  } catch (error) {
    const { code = 'invalid' } = error as FetchError;
    if (DATE_ERRORS.has(code)) throw new OperatorError(WRONG_DATE);
    throw new OperatorError(
      error instanceof FetchError && code === 'http_404'
        ? 'The token is used or expired. Run "sotto relay add" at the home again.'
        : `The home at ${home.url} does not answer (${code}). Start it, or give "sotto relay add" another --url.`,
    );
  }
}
