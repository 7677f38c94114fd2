/** This tab's channels to one home, through the entry that served the page. */
import { CHANNEL_PROTOCOL, channelUrlOf, type PinnedHome } from '../../shared/api/entry.ts';
import { ENTRY_LIMITS } from '../../shared/base/limits.ts';
import { Channel } from '../../shared/entry/channel.ts';
import type { Answer, Question } from '../../shared/entry/messages.ts';
import { abortable } from './waiting.ts';

/** A channel stays open while a SIP socket or a request uses it, and for a while if the next request would take it. */
interface Held {
  channel: Channel;
  users: number;
  timer?: ReturnType<typeof setTimeout>;
}

/** Large bodies have a channel of their own, so that no SIP waits behind them. */
type Lane = 'usual' | 'large';

export class Channels {
  readonly home: PinnedHome;
  readonly #lanes = new Map<Lane, Held>();

  constructor(home: PinnedHome) {
    this.home = home;
  }

  get url(): string {
    return channelUrlOf(location.origin, this.home.domain);
  }

  /** Rejects if the channel closes or `stop` aborts before the answer. On an open channel it sends at once. */
  async ask(
    lane: Lane,
    question: Question,
    body: Uint8Array | undefined,
    stop: AbortSignal,
  ): Promise<Answer> {
    const present = this.#lanes.get(lane);
    const held = present && !present.channel.closed.aborted ? present : this.#open();
    this.#lanes.set(lane, held);
    held.users++;
    try {
      const answer = await abortable(held.channel.ask(question, body), stop);
      if (answer) return answer;
      throw new Error('The channel has closed');
    } catch (error) {
      // A channel that carries SIP is watched by its pings.
      if (held.users === 1) this.#retire(held);
      throw error;
    } finally {
      this.#release(held);
    }
  }

  /**
   * A new channel for SIP. Once it is open, requests take it too, since it is the one that is known to be alive.
   * After `release`, it stays only for the requests that it has.
   */
  forSip(tab: string): { channel: Channel; release(): void } {
    const held = this.#open(tab);
    held.users++;
    let isReleased = false;
    void held.channel.opened.then((isOpen) => {
      if (!isOpen || isReleased) return;
      this.doubt();
      this.#lanes.set('usual', held);
    });
    const release = () => {
      if (isReleased) return;
      isReleased = true;
      this.#retire(held);
      this.#release(held);
    };
    return { channel: held.channel, release };
  }

  /** The network may have changed, so the next request opens a new channel. */
  doubt(): void {
    for (const held of [...this.#lanes.values()]) this.#retire(held);
  }

  #open(...protocols: string[]): Held {
    const socket = new WebSocket(this.url, [CHANNEL_PROTOCOL, ...protocols]);
    return { channel: new Channel(socket, this.home), users: 0 };
  }

  #retire(held: Held): void {
    for (const [lane, one] of this.#lanes) if (one === held) this.#lanes.delete(lane);
    if (held.users === 0) held.channel.close();
  }

  #release(held: Held): void {
    clearTimeout(held.timer);
    if (--held.users > 0) return;
    if (![...this.#lanes.values()].includes(held)) held.channel.close();
    else held.timer = setTimeout(() => held.users === 0 && this.#retire(held), ENTRY_LIMITS.unusedMs);
  }
}
