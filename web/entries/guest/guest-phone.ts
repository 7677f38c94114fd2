import type { Link } from '../../../shared/links/link.ts';
import { type Failure, failureOf } from '../../base/failure.ts';
import { Observable } from '../../base/observable.ts';
import { Calls, type CallsState } from '../../phone/call/calls.ts';
import { handOver } from '../../phone/call/transfer.ts';
import { Documents } from '../../phone/home/documents.ts';
import { DEFAULT_PREFERENCES } from '../../phone/home/preferences.ts';
import { Pseudonyms } from '../../phone/home/pseudonyms.ts';
import { allowSound } from '../../phone/media/audio-context.ts';
import { Connection } from '../../phone/sip/connection.ts';
import { fetchCard } from './card.ts';
import { GuestCall } from './guest-call.ts';
import { homeOf, keyringInMemory } from './home.ts';
import { chosen } from './low-data.tsx';

/** For the BYE or CANCEL, and its answer. */
const CLOSING_MS = 5000;

export interface GuestState extends CallsState {
  /** From the click until there is a call. */
  opening?: boolean;
  /** Why there was none. */
  failure?: Failure;
  ahead?: number;
  /** Whether the guest last chose to write. */
  textOnly?: boolean;
}

/** A phone that can call one link, and those that it is handed on to. It registers nothing, and has a connection only for each call. */
export class GuestPhone extends Observable<GuestState> {
  readonly calls: Calls = new Calls((state) =>
    this.update({ ...state, ahead: (this.calls.front as GuestCall | undefined)?.ahead }),
  );
  readonly #link: Link;
  readonly #greeting: string;
  readonly #recordDays: number | undefined;
  #dialled: GuestCall | undefined;

  /** `recordDays` is what the page says of call records. */
  constructor(link: Link, greeting: string, recordDays: number | undefined) {
    super({});
    this.#link = link;
    this.#greeting = greeting;
    this.#recordDays = recordDays;
  }

  /** Whether the call in front is the one to the page's own link, and not one that the guest was handed on to. */
  get isAtOwnLink(): boolean {
    return this.calls.front === this.#dialled;
  }

  /** Call it from a click, or after one that called `allowSound`. It never rejects. */
  async dial(textOnly: boolean): Promise<void> {
    if (this.state.opening || !this.calls.isIdle) return;
    allowSound();
    this.calls.dismiss();
    this.update({ opening: true, failure: undefined, textOnly });
    try {
      this.#dialled = await this.#open(this.#link, this.#greeting);
      this.#place(this.#dialled);
    } catch (error) {
      this.update({ failure: failureOf(error) });
    }
    this.update({ opening: false });
  }

  /** The guest agrees to the hand-over that the call in front asks for. This page tells the home of the link only now. It never rejects. */
  async acceptHandOver(): Promise<void> {
    const old = this.calls.front;
    const asked = old?.state.inCall.transfer;
    if (this.state.opening || !old || asked?.type !== 'hand-over' || asked.status !== 'asked') return;
    const link = { ...asked.link, domain: this.#link.domain };
    this.update({ opening: true });
    const next = await fetchCard(link)
      .then(({ greeting }) => this.#open(link, greeting))
      .catch(() => undefined);
    // Meanwhile the request may have been withdrawn, or the call may have ended.
    const stands = old.state.inCall.transfer === asked;
    if (next && stands && this.calls.hasRoom) {
      handOver(old, next);
      this.#place(next);
    } else {
      next?.end('here');
      if (stands) old.send({ type: 'transfer-result', result: 'failed' });
    }
    this.update({ opening: false });
  }

  /** For a page that goes away. */
  leave(): void {
    for (const call of this.calls.live) call.end('here');
  }

  async #open(link: Link, greeting: string): Promise<GuestCall> {
    const [home, keyring] = [homeOf(link), keyringInMemory()];
    const connection = new Connection(home, {
      onInvite: (invitation) => void invitation.reject(),
      onSent() {},
    });
    await connection.open().catch((error) => {
      connection.close();
      throw error;
    });
    const documents = new Documents(home, keyring);
    const call = new GuestCall(link, greeting, {
      home,
      keyring,
      documents,
      connection,
      pseudonyms: new Pseudonyms(home, documents),
      preferences: { ...DEFAULT_PREFERENCES, ...chosen },
      recordDays: this.#recordDays,
      textOnly: this.state.textOnly,
      onChange: this.calls.changed,
    });
    call.ended.addEventListener('abort', () => setTimeout(() => connection.close(), CLOSING_MS));
    return call;
  }

  #place(call: GuestCall): void {
    this.calls.add(call);
    this.calls.swap();
    void call.place();
  }
}
