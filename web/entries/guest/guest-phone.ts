import type { Link } from '../../../shared/links/link.ts';
import { type Failure, failureOf } from '../../base/failure.ts';
import { Observable } from '../../base/observable.ts';
import { Calls, type CallsState } from '../../phone/call/calls.ts';
import { Documents } from '../../phone/home/documents.ts';
import { DEFAULT_PREFERENCES } from '../../phone/home/preferences.ts';
import { Pseudonyms } from '../../phone/home/pseudonyms.ts';
import { allowSound } from '../../phone/media/audio-context.ts';
import { Connection } from '../../phone/sip/connection.ts';
import { GuestCall } from './guest-call.ts';
import { homeOf, keyringInMemory } from './home.ts';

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

/** A phone that can call one link. It registers nothing, and has a connection only while it has a call. */
export class GuestPhone extends Observable<GuestState> {
  readonly calls = new Calls((state) => this.update({ ...state, ahead: this.#call?.ahead }));
  readonly #link: Link;
  readonly #greeting: string;
  readonly #recordDays: number | undefined;
  #call: GuestCall | undefined;

  /** `recordDays` is what the page says of call records. */
  constructor(link: Link, greeting: string, recordDays: number | undefined) {
    super({});
    this.#link = link;
    this.#greeting = greeting;
    this.#recordDays = recordDays;
  }

  /** Call it from a click. It never rejects. */
  async dial(textOnly: boolean): Promise<void> {
    if (this.state.opening || !this.calls.isIdle) return;
    allowSound();
    this.calls.dismiss();
    this.update({ opening: true, failure: undefined, textOnly });
    const [home, keyring] = [homeOf(this.#link), keyringInMemory()];
    const connection = new Connection(home, {
      onInvite: (invitation) => void invitation.reject(),
      onSent() {},
    });
    try {
      await connection.open();
    } catch (error) {
      connection.close();
      return this.update({ opening: false, failure: failureOf(error) });
    }
    const documents = new Documents(home, keyring);
    const call = new GuestCall(this.#link, this.#greeting, {
      home,
      keyring,
      documents,
      connection,
      pseudonyms: new Pseudonyms(home, documents),
      preferences: DEFAULT_PREFERENCES,
      recordDays: this.#recordDays,
      textOnly,
      onChange: this.calls.changed,
    });
    call.ended.addEventListener('abort', () => setTimeout(() => connection.close(), CLOSING_MS));
    this.#call = call;
    this.calls.add(call);
    this.update({ opening: false });
    await call.place();
  }

  /** For a page that goes away. */
  leave(): void {
    this.#call?.end('here');
  }
}
