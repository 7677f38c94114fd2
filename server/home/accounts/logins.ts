/**
 * The home's side of OPAQUE (RFC 9807). Its secret is kept under a key from `keys.json`, so the database alone allows no
 * guess at a password. Between a login's two requests the state travels with the browser, so any node can take either.
 */
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LoginStart, PasswordProof } from '../../../shared/api/account.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { sha256 } from '../../base/hashes.ts';
import type { ReplayMemory } from '../../storage/state/replay.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { wrapping } from '../keys/wrapping.ts';
import { opaqueRecords } from './accounts.ts';

const SETUP = 'opaque';

/** `device` is the id of the signed-in browser that asks, if one does. */
export interface Asker {
  user: string;
  device?: string | undefined;
}

type State = [asker: string, recordHash: string, expires: number, serverLoginState: string];

/** It is loaded when first needed, since most commands never do. */
async function library() {
  const { ready, server } = await import('@serenity-kit/opaque');
  await ready;
  return server;
}

const hashOf = ({ user, device = '' }: Asker) => sha256(`${user} ${device}`);

export class Logins {
  readonly #data: DataFolder;
  readonly #replay: ReplayMemory;
  #lastTurn = Promise.resolve();
  #waiting = 0;

  constructor(data: DataFolder, replay: ReplayMemory) {
    this.#data = data;
    this.#replay = replay;
  }

  async register(user: string, registrationRequest: string): Promise<{ response: string }> {
    const [server, serverSetup] = [await library(), await this.#setup()];
    const { registrationResponse } = await this.#compute(() =>
      server.createRegistrationResponse({ serverSetup, userIdentifier: user, registrationRequest }),
    );
    return { response: registrationResponse };
  }

  async start(asker: Asker, startLoginRequest: string): Promise<LoginStart> {
    const [server, serverSetup] = [await library(), await this.#setup()];
    const registrationRecord = (await this.#accountOf(asker.user)).record;
    const { loginResponse, serverLoginState } = await this.#compute(() =>
      server.startLogin({
        serverSetup,
        registrationRecord,
        startLoginRequest,
        userIdentifier: asker.user,
        identifiers: { client: asker.user, server: this.#data.config.domain },
      }),
    );
    const expires = now() + ACCOUNT_LIMITS.loginSeconds;
    const state: State = [hashOf(asker), sha256(registrationRecord ?? ''), expires, serverLoginState];
    const old = this.#data.db
      .selectFrom('accounts')
      .select('user')
      .where('sign_in_hash', 'is not', null)
      .where('opaque_record', 'is', null);
    return {
      response: loginResponse,
      login: await this.#states.wrap(JSON.stringify(state)),
      hasOldPasswords: Boolean(await old.limit(1).executeTakeFirst()),
    };
  }

  /**
   * Gives the account's verifier if the proof is right, even for a disabled user. What acts on a password checks the
   * verifier again, under a lock. A sign-in can use a proof once, and a signed-in browser until it expires.
   */
  async verify(asker: Asker, proof: PasswordProof): Promise<string | undefined> {
    const { record, hash } = await this.#accountOf(asker.user);
    // A record must not pass for an old key.
    if ('signInKey' in proof)
      return sha256(proof.signInKey) === hash && !record ? proof.signInKey : undefined;
    const server = await library();
    let state: State;
    try {
      state = JSON.parse(await this.#states.unwrap(proof.login));
      const identifiers = { client: asker.user, server: this.#data.config.domain };
      server.finishLogin({ serverLoginState: state[3], finishLoginRequest: proof.finish, identifiers });
    } catch {
      return undefined;
    }
    const [askerHash, recordHash, expires, serverLoginState] = state;
    if (!record || askerHash !== hashOf(asker) || recordHash !== hash || expires <= now()) return undefined;
    return asker.device || (await this.#replay.spend(`login ${serverLoginState}`, expires))
      ? record
      : undefined;
  }

  /** A step takes milliseconds. Only one runs in each turn of the event loop, so that a burst holds no call up. */
  async #compute<T>(step: () => T): Promise<T> {
    if (this.#waiting >= ACCOUNT_LIMITS.waitingLogins) throw new HttpError('too_many_requests');
    this.#waiting++;
    this.#lastTurn = this.#lastTurn.then(() => nextTurn());
    await this.#lastTurn;
    this.#waiting--;
    try {
      return step();
    } catch {
      throw new HttpError('bad_request');
    }
  }

  /** Its key lasts only as long as the memory of the logins that were used. */
  get #states() {
    return wrapping(this.#replay.key, 'sotto login state v1');
  }

  async #accountOf(user: string) {
    const accounts = this.#data.db.selectFrom('accounts').select(['opaque_record', 'sign_in_hash']);
    const row = await accounts.where('user', '=', user).executeTakeFirst();
    const { wrap, unwrap } = opaqueRecords(this.#data.keys.masterSecret);
    if (row?.opaque_record) return { record: await unwrap(row.opaque_record), hash: row.sign_in_hash };
    // So that a name without a record takes as long.
    await wrap(user);
    return { record: undefined, hash: row?.sign_in_hash };
  }

  async #setup(): Promise<string> {
    const { db, keys } = this.#data;
    const { wrap, unwrap } = wrapping(keys.masterSecret, 'sotto opaque setup v1');
    const row = await db.selectFrom('secrets').select('wrapped').where('name', '=', SETUP).executeTakeFirst();
    if (row) return unwrap(row.wrapped);
    await db
      .insertInto('secrets')
      .values({ name: SETUP, wrapped: await wrap((await library()).createSetup()) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return this.#setup();
  }
}
