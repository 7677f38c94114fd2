import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { STORE_LIMITS } from '../../../shared/base/limits.ts';
import { dateOf, monotonic, now } from '../../base/clock.ts';
import { StoreError } from '../../base/errors.ts';
import type { RedisCipher } from './cipher.ts';

const BEAT_MS = 500;
/** An epoch begins no later than this after the beat that makes it. */
const MAX_GRACE_SECONDS = 2;

/**
 * Says that a node is alive, and gives the epoch. A server that has been emptied has none, and one that has
 * restarted from a snapshot, or is a promoted replica, has another `run_id`: all have lost something.
 */
const BEAT = `
local epoch, node, id, since, ttl = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3]
if not string.find(redis.call('INFO', 'memory'), 'maxmemory_policy:noeviction', 1, true) then
  return redis.error_reply('ERR its maxmemory-policy must be noeviction')
end
local run = string.match(redis.call('INFO', 'server'), 'run_id:(%x+)')
if redis.call('HGET', epoch, 'run') ~= run then
  redis.call('HSET', epoch, 'run', run, 'id', id, 'since', since)
end
id, since = unpack(redis.call('HMGET', epoch, 'id', 'since'))
return { id, since, redis.call('SET', node, id, 'PX', ttl, 'GET') == id and 1 or 0 }`;

/** A time in which Redis has forgotten nothing. */
export interface Epoch {
  id: string;
  /** The first whole second of it. */
  since: number;
}

/** One node's connection to the Redis of its domain. It reconnects by itself, and never queues a command. */
export class RedisSession extends EventEmitter<{
  /** Redis has lost what this node wrote, or has taken the node for dead. */
  forgotten: [];
  /** This machine's clock has jumped, so the dates that this node wrote are wrong. */
  clockSet: [];
}> {
  readonly node = randomUUID();
  readonly cipher: RedisCipher;
  /** For what must go on before an epoch has begun. All else goes through `run`. */
  readonly client: Redis;
  readonly #prefix: string;
  readonly #closed = new AbortController();
  #epoch: Epoch | undefined;
  /** When this node first heard of the epoch, on the monotonic clock. */
  #heard = { id: '', at: 0 };
  #startDate = dateOf(0);
  #trouble = 'not connected';

  constructor(url: string, cipher: RedisCipher) {
    super();
    this.cipher = cipher;
    this.#prefix = `sotto1:${cipher.blind('domain').slice(0, 8)}`;
    this.client = new Redis(url, {
      lazyConnect: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      connectTimeout: STORE_LIMITS.redisMs,
      commandTimeout: STORE_LIMITS.redisMs,
      socketTimeout: STORE_LIMITS.redisMs,
      disconnectTimeout: 0,
      retryStrategy: () => BEAT_MS / 2,
      // After a failover, the name leads to the new primary.
      reconnectOnError: ({ message }) => message.includes('READONLY'),
    });
    this.client.on('error', (error) => this.#fail(error));
    this.client.on('close', () => {
      this.#epoch = undefined;
    });
  }

  /** Resolves once commands can be run. */
  async open(): Promise<void> {
    // Its own error says less than the event's.
    await this.client.connect().catch(() => Promise.reject(this.#outage()));
    await this.#beat(0);
    if (!this.#epoch) throw this.#outage();
    void this.#keepBeating();
    while (this.#epoch && !this.ready) await sleep(Math.min(BEAT_MS, this.#epoch.since * 1000 - Date.now()));
  }

  get ready(): boolean {
    return this.#epoch !== undefined && now() >= this.#epoch.since;
  }

  /** @throws {StoreError} while Redis cannot be used. */
  get epoch(): Epoch {
    if (!this.ready) throw this.#outage();
    return this.#epoch as Epoch;
  }

  /** Several domains can share a server. */
  key(kind: string, name = ''): string {
    return `${this.#prefix}:${kind}:${name}`;
  }

  /** Every failure of `work` is taken for an outage. */
  async run<T>(work: (client: Redis, epoch: Epoch) => Promise<T>): Promise<T> {
    const { epoch } = this;
    try {
      return await work(this.client, epoch);
    } catch (error) {
      throw this.#outage((error as Error).message);
    }
  }

  /** Those of `nodes` that are alive. */
  async alive(nodes: string[]): Promise<Set<string>> {
    const others = [...new Set(nodes)].filter((node) => node !== this.node);
    const keys = others.map((node) => this.key('node', node));
    const beats = keys.length > 0 ? await this.run((client) => client.mget(keys)) : [];
    return new Set([this.node, ...others.filter((_, index) => beats[index])]);
  }

  /** Safe to repeat. */
  async close(): Promise<void> {
    this.#closed.abort();
    // Should this fail, the key still expires.
    await this.client.del(this.key('node', this.node)).catch(() => {});
    this.client.disconnect();
  }

  async #keepBeating(): Promise<void> {
    const { signal } = this.#closed;
    // It rejects only to say that the session is closed.
    while (await sleep(BEAT_MS, true, { signal }).catch(() => false)) {
      if (this.client.status === 'ready') await this.#beat(2 * BEAT_MS);
    }
  }

  /** A new epoch begins no sooner than in `graceMs`, in which the other nodes publish their registrations again. */
  async #beat(graceMs: number): Promise<void> {
    const begins = Math.floor((Date.now() + graceMs) / 1000) + 1;
    const keys = [this.key('epoch'), this.key('node', this.node)];
    try {
      const reply = await this.client.eval(
        BEAT,
        keys.length,
        ...keys,
        randomUUID(),
        begins,
        STORE_LIMITS.nodeSilenceMs,
      );
      const [id, since, remembered] = reply as [string, string, 0 | 1];
      // A beat whose answer was lost may have been told first, so every interruption counts.
      const forgotten = !remembered || !this.#epoch;
      if (this.#heard.id !== id) this.#heard = { id, at: monotonic() };
      // The clock that dated the epoch may have been ahead. Nothing would be admitted until that date came.
      const latest = Math.ceil(dateOf(this.#heard.at)) + MAX_GRACE_SECONDS;
      this.#epoch = { id, since: Math.min(Number(since), latest) };
      this.#trouble = 'it has just started';
      if (forgotten) this.emit('forgotten');
      if (Math.abs(dateOf(0) - this.#startDate) > 1) {
        this.#startDate = dateOf(0);
        this.emit('clockSet');
      }
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  #fail({ message, code }: NodeJS.ErrnoException): void {
    this.#epoch = undefined;
    this.#trouble = message || String(code);
  }

  #outage(reason = this.#trouble): StoreError {
    return new StoreError(
      'redis_unavailable',
      `Redis cannot be used (${reason}). Check it, and cluster.redis.`,
    );
  }
}
