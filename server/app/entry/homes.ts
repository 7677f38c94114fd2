/** Follows the operator's list of homes, and asks each of them what it wants of the entry's relay. */
import { isDeepStrictEqual } from 'node:util';
import { ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import type { Log } from '../../base/log.ts';
import { type FetchError, fetchJson } from '../../base/network/fetch-json.ts';
import { privateAddressOf } from '../../home/federation/peer-addresses.ts';
import { orders, RELAY_ROUTES } from '../../home/relay-plan/model.ts';
import type { Wish } from './network.ts';
import { type ListedHome, readState, stampOf } from './state.ts';

interface Followed {
  home: ListedHome;
  /** Missing until the home has answered, and once it has removed this entry. */
  wish?: (Wish & { secret: string }) | undefined;
  isAsked?: boolean;
  askedAt?: number;
  trouble?: string | undefined;
}

export class Homes {
  /** Called when a home wants something else. */
  onWish: () => void = () => {};
  onRemoved: (domain: string) => void = () => {};
  readonly #data: string;
  readonly #log: Log;
  readonly #closed = new AbortController();
  #followed: Followed[];
  #stamp = '';

  constructor(data: string, homes: ListedHome[], log: Log) {
    this.#data = data;
    this.#log = log;
    this.#followed = homes.map((home) => ({ home }));
  }

  get listed(): ListedHome[] {
    return this.#followed.map(({ home }) => home);
  }

  get wishes(): NonNullable<Followed['wish']>[] {
    return this.#followed.flatMap(({ wish }) => wish ?? []);
  }

  /** It waits for no home, so a slow one holds no other up. `reaches` are the relays to which a link is up. */
  async follow(reaches: string[]): Promise<void> {
    await this.#reread();
    // A new wish leads here again, so a home that changed each answer could keep the entry asking.
    const isDue = ({ isAsked, askedAt = -Infinity }: Followed) =>
      !isAsked && performance.now() - askedAt >= ENTRY_LIMITS.askMs;
    for (const followed of this.#followed.filter(isDue)) void this.#ask(followed, reaches);
  }

  close(): void {
    this.#closed.abort();
  }

  async #reread(): Promise<void> {
    const stamp = await stampOf(this.#data);
    if (stamp === this.#stamp) return;
    const { homes } = await readState(this.#data);
    const earlier = this.#followed;
    this.#stamp = stamp;
    this.#followed = homes.map(
      (home) => earlier.find((one) => isDeepStrictEqual(one.home, home)) ?? { home },
    );
    for (const one of earlier) if (!this.#followed.includes(one)) this.onRemoved(one.home.domain);
  }

  async #ask(followed: Followed, reaches: string[]): Promise<void> {
    const { home, wish: earlier } = followed;
    const { signal } = this.#closed;
    // No home hears of a relay that it does not know already.
    const own = reaches.filter((id) => earlier?.network.relays.some((relay) => relay.id === id));
    let trouble: string | undefined;
    followed.isAsked = true;
    followed.askedAt = performance.now();
    try {
      const request = { post: { version: 1, reaches: own }, bearer: home.password, signal };
      const { network, secret } = orders.parse(await fetchJson(home.url + RELAY_ROUTES.sync, home, request));
      followed.wish = { network, secret, privateAddress: await privateAddressOf(home) };
    } catch (error) {
      trouble = (error as FetchError).code ?? 'invalid';
      if (trouble === 'http_410') followed.wish = undefined;
    }
    followed.isAsked = false;
    if (signal.aborted) return;
    if (trouble !== followed.trouble) this.#tell(home.domain, trouble);
    followed.trouble = trouble;
    if (!isDeepStrictEqual(followed.wish, earlier)) this.onWish();
  }

  #tell(home: string, code: string | undefined): void {
    if (!code) this.#log.info({ home }, 'A home answers again');
    else if (code === 'http_410') this.#log.warn({ home }, 'A home has removed this entry');
    else this.#log.warn({ home, code }, 'A home does not answer');
  }
}
