import type { Session } from 'sip.js';
import type { InCallMessage, MessageOf } from '../../../shared/call-keys/in-call.ts';
import type { Owner } from '../../../shared/sip/dialog-owner.ts';
import { monotonicMs } from '../../base/clock.ts';
import { isSlowOrMetered } from '../../base/connection.ts';
import { failureOf } from '../../base/failure.ts';
import { aborted } from '../../base/waiting.ts';
import type { HelloSource } from '../keys/end-to-end-session.ts';
import { CLOSING_MS } from '../keys/messenger.ts';
import type { Media } from '../media/media.ts';
import { VIDEO_KINDS } from '../media/video-sdp.ts';
import { Recovery } from '../recovery/recovery.ts';
import type { Path } from '../relay/path.ts';
import { CallDialog } from './call-dialog.ts';
import { CallFiles } from './call-files.ts';
import { CallKeys } from './call-keys.ts';
import { type CallAction, type CallEvent, step } from './call-machine.ts';
import { CallMedia } from './call-media.ts';
import { type CallState, type Cause, isPaused, type Question } from './call-state.ts';
import type { CallDependencies, CallHandle } from './dependencies.ts';
import type { TransferRequest } from './in-call-state.ts';

/** One call. It feeds events to the state machine, and has its dialog, keys, media and recovery carry out the actions. */
export abstract class Call implements CallHandle {
  /** The Call-ID. */
  readonly id: string;
  readonly files: CallFiles;
  protected readonly dependencies: CallDependencies;
  protected readonly dialog: CallDialog;
  protected readonly keys: CallKeys;
  readonly #media: CallMedia;
  readonly #ended = new AbortController();
  readonly #listeners = new Set<(event: CallEvent) => void>();
  #state: CallState;
  #recovery: Recovery | undefined;
  /** Aborts when the person agrees to the open question. */
  #agreed = new AbortController();

  constructor(id: string, state: CallState, dependencies: CallDependencies) {
    const { preferences, recordDays, transferable, textOnly } = dependencies;
    this.id = id;
    this.dependencies = dependencies;
    this.#state = { ...state, visited: preferences.visited?.realm, recordDays, transferable, textOnly };
    this.dialog = new CallDialog(this, dependencies.connection);
    this.keys = new CallKeys(this, dependencies.keyring);
    this.files = new CallFiles(this, {
      send: (message) => this.send(message),
      sendChunk: (sealed) => this.keys.sendChunk(sealed),
    });
    this.#media = new CallMedia(this, dependencies);
  }

  get state(): CallState {
    return this.#state;
  }

  /** What the other side says, while it is to be played. */
  get remote(): MediaStream | undefined {
    const { phase, inCall, textOnly } = this.#state;
    return phase === 'ended' || inCall.held || textOnly ? undefined : this.#media.remote;
  }

  get media(): Media | undefined {
    return this.#media.connection;
  }

  get microphone(): MediaStreamTrack | undefined {
    return this.#state.textOnly ? undefined : this.#media.microphone?.track;
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  dispatch(event: CallEvent): void {
    const [state, ...actions] = step(this.#state, event, monotonicMs());
    this.#state = state;
    for (const action of actions) this.#perform(action);
    this.dependencies.onChange();
    for (const listener of this.#listeners) listener(event);
  }

  /** The listener hears each event after the state has changed. */
  subscribe(listener: (event: CallEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Sends a sealed message. Gives false if the other side does not accept its type, or cannot be reached. */
  send(message: InCallMessage): boolean {
    const sent = this.keys.send(message);
    if (sent) this.dispatch({ type: 'message', from: 'here', message });
    return sent;
  }

  /** Sends what the person wrote. While the call is interrupted it gives false, so that they keep their text. */
  write(message: MessageOf<'text'> | TransferRequest): boolean {
    return this.#state.phase === 'connected' && this.send(message);
  }

  /** Sends `track` in place of the microphone's own or, without one, the microphone's again. */
  sendSound(track: MediaStreamTrack | undefined): void {
    this.#media.microphone?.substitute(track);
  }

  hold(held: boolean): void {
    this.dispatch({ type: 'held', held });
  }

  mute(muted: boolean): void {
    this.dispatch({ type: 'muted', muted });
  }

  /** The person heard the same four words from the other side, so nobody has swapped the keys. */
  async markCompared(): Promise<void> {
    if (!this.#state.words) return;
    await this.keys.markVerified();
    this.dispatch({ type: 'compared' });
  }

  /** Resolves if the person agrees. It rejects if they end the call instead, or if `withdrawn` aborts. */
  async ask(question: Question, withdrawn = this.ended): Promise<void> {
    const closed = aborted(AbortSignal.any([this.#agreed.signal, withdrawn]));
    this.dispatch({ type: 'question', question });
    await closed;
    if (this.#state.question === question) this.dispatch({ type: 'question', question: undefined });
    withdrawn.throwIfAborted();
  }

  /** The person agrees to the open question, this once. */
  agree(): void {
    this.#agreed.abort();
    this.#agreed = new AbortController();
  }

  /** Safe to repeat. The first cause is the one that counts. */
  end(cause: Cause): void {
    this.dispatch({ type: 'ended', cause });
  }

  /** Hangs up, but delays the BYE so that it cannot overtake the last message sent within the call. */
  endAfterMessages(): void {
    this.dispatch({ type: 'ended', cause: 'here', afterMs: CLOSING_MS });
  }

  protected fail(error: unknown): void {
    this.end(failureOf(error));
  }

  /** Without a greeting, the call is not end-to-end encrypted. `offer` is the other side's, if it called. */
  protected async openMedia(hello: HelloSource | undefined, offer?: string): Promise<Media> {
    const { playout: policy, lowData = isSlowOrMetered() } = this.dependencies.preferences;
    const sessionUntil = (ended: AbortSignal) =>
      hello && this.keys.open(hello, { policy, lowData }, ended, (chunk) => this.files.receive(chunk));
    const owner = this.dialog.createOwner();
    const media = await this.#media.open(offer, sessionUntil);
    await owner;
    return media;
  }

  #perform(action: CallAction): unknown {
    switch (action.type) {
      case 'leave':
        // This fails only when the connection is gone, and the home then ends the call itself.
        return this.dialog.leave(action.cause, action.afterMs).catch(() => {});
      case 'send':
        return this.keys.send(action.message);
      case 'pin':
        return this.keys.pin().catch((error) => this.fail(error));
      case 'pause':
        return this.keys.pause(action.paused);
      case 'mute':
        return this.#media.microphone?.mute(action.muted);
      case 'stop_video':
        return this.media?.video?.stop(...VIDEO_KINDS);
      case 'show_video':
        return this.media?.video?.receive(action.message);
      case 'start_recovery':
        return this.#startRecovery();
      case 'hand_off':
        return this.#recovery?.handOff(action.ufrag);
      case 'release':
        return this.#ended.abort();
    }
  }

  #startRecovery(): void {
    const { endToEnd, direction } = this.#state;
    this.#media.keepSpareGrant();
    this.#recovery = new Recovery({
      session: this.dialog.session as Session,
      owner: this.dialog.owner as Owner,
      connection: this.dependencies.connection,
      media: this.media as Media,
      ended: this.ended,
      role: endToEnd ? (direction === 'outgoing' ? 'leads' : 'follows') : 'alone',
      isPaused: () => isPaused(this.#state),
      path: this.#media.firstPath as Path,
      findPath: (past, needless) => this.#media.renewPath(past, needless),
      sparePath: (inUse, needless) => this.#media.sparePath(inUse, needless),
      askForOffer: (ufrag) => this.keys.send({ type: 'new-path', ufrag }),
      onPath: ({ kind }) => this.dispatch({ type: 'routed', path: kind }),
      onSilent: (silent) => this.dispatch({ type: 'silent', silent }),
      onEnd: (cause) => this.end(cause),
    });
  }
}
