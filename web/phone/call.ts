import { Invitation, type Session, SessionState } from 'sip.js';
import { Failure, failureOf } from '../failure.ts';
import { type CallEvent, type CallState, type Cause, reduce } from './call-state.ts';
import { Media } from './media/media.ts';
import { Microphone } from './media/microphone.ts';
import type { Connection } from './sip/connection.ts';
import { refusalOf } from './sip/status.ts';

/** What both directions share. A call owns its microphone, media and SIP session, and `end` frees all three. */
export abstract class Call {
  /** The Call-ID. */
  readonly id: string;
  protected session: Session | undefined;
  readonly #ended = new AbortController();
  readonly #onChange: () => void;
  #state: CallState;
  #microphone: Microphone | undefined;
  #remote: MediaStream | undefined;

  constructor(id: string, state: CallState, connection: Connection, onChange: () => void) {
    this.id = id;
    this.#state = state;
    this.#onChange = onChange;
    // The home routes by connection, so a dialog does not outlive its own.
    const lost = () => this.end(new Failure('connection_lost'));
    connection.closed.addEventListener('abort', lost, { signal: this.ended });
  }

  get state(): CallState {
    return this.#state;
  }

  /** What the other party says, for as long as the call lasts. */
  get remote(): MediaStream | undefined {
    return this.ended.aborted ? undefined : this.#remote;
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  dispatch(event: CallEvent): void {
    this.#state = reduce(this.#state, event);
    this.#onChange();
  }

  mute(muted: boolean): void {
    this.dispatch({ type: 'muted', muted });
    this.#microphone?.mute(muted);
  }

  /** Safe to repeat; the first cause stands. */
  end(cause: Cause): void {
    if (this.ended.aborted) return;
    this.#ended.abort();
    this.dispatch({ type: 'ended', cause, at: Date.now() });
    this.#leave(cause).catch(() => {
      // The connection is gone, and the home ends its calls with it.
    });
  }

  protected fail(error: unknown): void {
    this.end(failureOf(error));
  }

  protected async openMedia(): Promise<Media> {
    const microphone = await Microphone.open(this.ended);
    microphone.mute(this.#state.muted);
    this.#microphone = microphone;
    return new Media(microphone, this.ended, {
      onTrack: (track) => {
        this.#remote = new MediaStream([track]);
        this.#onChange();
      },
      onUp: () => this.dispatch({ type: 'media_up', at: Date.now() }),
      onDown: () => this.dispatch({ type: 'media_down' }),
      onFailure: (failure) => this.end(failure),
    });
  }

  /** Ends the call when the other side ends the session. */
  protected follow(session: Session): void {
    session.stateChange.addListener((state) => {
      if (state === SessionState.Terminated) this.end('there');
    });
  }

  async #leave(cause: Cause): Promise<void> {
    const { session } = this;
    if (!session || session.state === SessionState.Terminated) return;
    if (session instanceof Invitation && session.state !== SessionState.Established) {
      return session.reject({ statusCode: refusalOf(cause) });
    }
    // CANCEL or BYE, whichever the session's state calls for.
    return session.dispose();
  }
}
