import { Invitation, type Session, SessionState } from 'sip.js';
import type { Holder, Issuer } from '../../shared/call-keys/certificate.ts';
import { IN_CALL_TYPES, type InCallMessage, type MessageOf } from '../../shared/call-keys/in-call.ts';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import { createOwner, OWNER_HEADER, type Owner } from '../../shared/dialog.ts';
import { monotonicMs } from '../clock.ts';
import { Failure, failureOf } from '../failure.ts';
import { type CallEvent, type CallState, type Cause, type Question, reduce } from './call-state.ts';
import type { Documents } from './documents.ts';
import type { Home, Keyring } from './home.ts';
import { pinContact, repinContact } from './keys/contacts.ts';
import { type Greeting, Layer } from './keys/layer.ts';
import { FAREWELL_MS } from './keys/messenger.ts';
import { Media } from './media/media.ts';
import { Microphone } from './media/microphone.ts';
import { VIDEO_KINDS } from './media/video-sdp.ts';
import type { Preferences } from './preferences.ts';
import type { Pseudonyms } from './pseudonyms.ts';
import { Recovery } from './recovery/recovery.ts';
import { DIRECT, type Path, type PathRequest, relayedPath, renewedPath, requestFor } from './relay/path.ts';
import type { Connection } from './sip/connection.ts';
import { refusalOf } from './sip/status.ts';
import { abortable, aborted, deadline, pause } from './waiting.ts';

/** After the other side's `bye`, how long its BYE may take before this side sends its own. */
const BYE_MS = 2000;
/** How long the home may take to store a call's pins. */
const PIN_MS = 15_000;

/** What the phone lends a call. */
export interface Parts {
  home: Home;
  keyring: Keyring;
  documents: Documents;
  pseudonyms: Pseudonyms;
  connection: Connection;
  /** As they were when the call began. */
  preferences: Preferences;
  /** Whether this phone can dial on when it is asked to. A guest's cannot. */
  transferable?: boolean;
  /** The person chose to call a domain that does not run Sotto. */
  ordinary?: boolean;
  /** For how long the screen has said that the home keeps call records. */
  recordDays?: number | undefined;
  onChange(): void;
}

/** What both directions share. A call owns its microphone, media and SIP session, and `end` frees all three. */
export abstract class Call {
  /** The Call-ID. */
  readonly id: string;
  protected readonly parts: Parts;
  protected session: Session | undefined;
  /** The other side's address and keys, and the domain that vouched for them, if they are known. */
  protected holder: Holder | undefined;
  protected issuer: Issuer | undefined;
  readonly #ended = new AbortController();
  /** Aborts when the session is established, or never will be. */
  readonly #setUp = new AbortController();
  readonly #listeners = new Set<(event: CallEvent) => void>();
  #state: CallState;
  #layer: Layer | undefined;
  #media: Media | undefined;
  #microphone: Microphone | undefined;
  #remote: MediaStream | undefined;
  #owner: Owner | undefined;
  #relayRequest: PathRequest | undefined;
  #pathIsUp = false;
  #silent = false;
  /** Aborts when the person agrees to the open question. */
  #agreed = new AbortController();

  constructor(id: string, state: CallState, parts: Parts) {
    this.id = id;
    this.#state = { ...state, visited: parts.preferences.visited?.realm, recordDays: parts.recordDays };
    this.parts = parts;
    // Only a dialog can move to another socket.
    const lost = () => this.end(new Failure('connection_lost'));
    parts.connection.closed.addEventListener('abort', lost, { signal: this.#setUp.signal });
  }

  get state(): CallState {
    return this.#state;
  }

  /** What the other party says, for as long as the call lasts and is not on hold. */
  get remote(): MediaStream | undefined {
    return this.ended.aborted || this.#state.talk.held ? undefined : this.#remote;
  }

  get media(): Media | undefined {
    return this.#media;
  }

  get microphone(): MediaStreamTrack | undefined {
    return this.#microphone?.track;
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  dispatch(event: CallEvent): void {
    this.#state = reduce(this.#state, event);
    this.parts.onChange();
    for (const listener of this.#listeners) listener(event);
  }

  /** Hears every event after the state has taken it, and so every in-call message of either side. */
  subscribe(listener: (event: CallEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Seals a message to the other side. False if that side does not accept its type, or cannot be reached. */
  send(message: InCallMessage): boolean {
    const sent = this.#layer?.send(message) ?? false;
    if (sent) this.dispatch({ type: 'message', from: 'here', message });
    return sent;
  }

  /** Like `send`, for what the person wrote. While the line is down, that stays with them. */
  write(message: MessageOf<'text' | 'transfer'>): boolean {
    return this.#state.phase === 'connected' && this.send(message);
  }

  /** Nobody hears or sees the other. The audio frames go on, as in mute. */
  hold(held: boolean): void {
    if (held === this.#state.talk.held) return;
    this.dispatch({ type: 'held', held });
    this.#gateMicrophone();
    if (held) this.#media?.video?.stop(...VIDEO_KINDS);
    this.send({ type: 'hold', held });
  }

  mute(muted: boolean): void {
    this.dispatch({ type: 'muted', muted });
    this.#gateMicrophone();
  }

  /** The person agrees to the open question, this once. */
  agree(): void {
    this.#agreed.abort();
    this.#agreed = new AbortController();
  }

  /** The person heard the same words from the other side, so the keys are that side's own. */
  async markCompared(): Promise<void> {
    const { holder } = this;
    if (!this.#state.words) return;
    await this.parts.keyring.update((vault) => holder && repinContact(vault, holder, true));
    this.dispatch({ type: 'compared' });
  }

  /** Safe to repeat; the first cause stands. */
  end(cause: Cause): void {
    this.#end(cause, 0);
  }

  /** Hangs up, and holds the BYE back so that it cannot overtake what was last sent within the call. */
  endAfterMessages(): void {
    this.#end('here', FAREWELL_MS);
  }

  protected fail(error: unknown): void {
    this.end(failureOf(error));
  }

  /** Resolves if the person agrees. Otherwise they end the call, or `withdrawn` takes the question back. */
  protected async ask(question: Question, withdrawn = this.ended): Promise<void> {
    const closed = aborted(AbortSignal.any([this.#agreed.signal, withdrawn]));
    this.dispatch({ type: 'question', question });
    await closed;
    if (this.#state.question === question) this.dispatch({ type: 'question', question: undefined });
    withdrawn.throwIfAborted();
  }

  /** Without a greeting, the call has no end-to-end layer. `offer` is the other side's, if this one answers. */
  protected async openMedia(greeting: Greeting | undefined, offer?: string): Promise<Media> {
    const owner = createOwner();
    const onTrouble = (trouble: Failure) => this.dispatch({ type: 'trouble', trouble });
    const microphone = await Microphone.open(this.ended, {
      onChange: () => this.parts.onChange(),
      onUnplugged: () => {
        this.mute(true);
        onTrouble(new Failure('microphone_unplugged'));
      },
      onTrouble,
      onFailure: (failure) => this.end(failure),
    });
    this.#microphone = microphone;
    this.#gateMicrophone();
    const path = await this.#choosePath(offer);
    this.#owner = await owner;
    this.ended.throwIfAborted();
    this.dispatch({ type: 'routed', path: path.kind });
    this.#layer = greeting && this.#layerFor(greeting);
    this.#media = new Media(microphone, path, this.#layer, this.ended, {
      onTrack: (track) => {
        this.#remote = new MediaStream([track]);
        this.parts.onChange();
      },
      onUp: () => this.#report(true),
      onDown: () => this.#report(false),
      onPictures: (pictures) => this.dispatch({ type: 'pictures', pictures }),
      onTrouble,
      onFailure: (failure) => this.end(failure),
    });
    return this.#media;
  }

  /** For the INVITE or its 200, once the media is open. */
  protected get ownerHeader(): string {
    return `${OWNER_HEADER}: ${this.#owner?.publicKey}`;
  }

  /** Ends the call if the other side gives up. Once the session is established, it is the recovery's. */
  protected follow(session: Session): void {
    const onState = () => {
      if (this.#setUp.signal.aborted) return;
      if (session.state === SessionState.Terminated) this.end('there');
      if (session.state === SessionState.Established) this.#keepUp(session);
    };
    session.stateChange.addListener(onState);
    onState();
  }

  #keepUp(session: Session): void {
    this.#setUp.abort();
    const { connection } = this.parts;
    const { endToEnd, direction } = this.#state;
    new Recovery({
      session,
      connection,
      endToEnd,
      owner: this.#owner as Owner,
      media: this.#media as Media,
      ended: this.ended,
      // The clients that take in-call messages are those that restart ICE.
      role: () =>
        this.#state.talk.accepts.length === 0 ? 'alone' : direction === 'outgoing' ? 'leads' : 'follows',
      findPath: (needless) => this.#renewPath(needless),
      onPath: ({ kind }) => this.dispatch({ type: 'routed', path: kind }),
      onSilent: (silent) => {
        this.#silent = silent;
        this.#report(this.#pathIsUp);
      },
      onEnd: (cause) => this.end(cause),
    });
  }

  #end(cause: Cause, leaveAfterMs: number): void {
    if (this.ended.aborted) return;
    this.#ended.abort();
    this.#setUp.abort();
    this.dispatch({ type: 'ended', cause, at: monotonicMs() });
    const leave = () => this.#leave(cause);
    (leaveAfterMs > 0 ? pause(leaveAfterMs).then(leave) : leave()).catch(() => {
      // The connection is gone, and the home ends its calls with it.
    });
  }

  #gateMicrophone(): void {
    this.#microphone?.mute(this.#state.muted || this.#state.talk.held);
  }

  #receive(message: InCallMessage): void {
    const { transfer } = this.#state.talk;
    if (message.type === 'transfer' && !this.parts.transferable) return;
    this.dispatch({ type: 'message', from: 'there', message });
    if (message.type === 'bye') this.#end('there', BYE_MS);
    if (message.type === 'video') this.#media?.video?.receive(message);
    // A question that the state did not take, because another is open or there were too many.
    if (message.type === 'transfer' && this.#state.talk.transfer === transfer) {
      this.#layer?.send({ type: 'transfer-result', result: 'refused' });
    }
  }

  async #choosePath(offer: string | undefined): Promise<Path> {
    const { home, preferences } = this.parts;
    const { domain, link, greeting } = this.#state.peer;
    this.#relayRequest = requestFor(domain, offer);
    try {
      return await relayedPath(home, this.#relayRequest, this.ended);
    } catch (error) {
      // A link promises both sides that the other does not learn who they are.
      if (link || greeting !== undefined) throw error;
      const { code } = failureOf(error);
      // Anyone who can block a relay could otherwise bring the question up.
      const isOffered = code === 'relay_none' || (code === 'relay_silent' && preferences.allowDirect);
      if (!isOffered) throw error;
      await this.ask({ about: 'direct', reason: code });
      return DIRECT;
    }
  }

  /** A relayed call stays so. A direct one asks each time, because a page cannot know which address others will see. */
  async #renewPath(needless: AbortSignal): Promise<Path> {
    if (this.#state.path !== 'direct')
      return renewedPath(this.parts.home, this.#relayRequest as PathRequest, needless);
    await this.ask({ about: 'direct', reason: 'new_path' }, needless);
    return DIRECT;
  }

  #layerFor(greeting: Greeting): Layer {
    return new Layer(greeting, this.parts.preferences.playout, this.ended, {
      accepts: IN_CALL_TYPES.filter((type) => type !== 'transfer' || this.parts.transferable),
      onMessage: (message) => this.#receive(message),
      onKeyed: (words) => {
        this.dispatch({ type: 'keyed', words });
        this.#pin().catch((error) => this.fail(error));
      },
      onFrames: (frames) => {
        this.dispatch({ type: 'frames', frames });
        this.#report(this.#pathIsUp);
      },
      onFailure: (failure) => {
        // The handshakes stop when the path does, and their time runs out first.
        const cutOff = failure.code === 'keys_lost' && !this.#pathIsUp;
        this.end(cutOff ? new Failure('media_lost') : failure);
      },
    });
  }

  /**
   * The pins count on this device at once. A home that does not store them in time gets no call: it could otherwise
   * make every contact a first one on the other devices. A hidden caller's domain is pinned like any other.
   */
  async #pin(): Promise<void> {
    const { holder, issuer } = this;
    const { keyring } = this.parts;
    // These throw if another call, or another device, has pinned other keys meanwhile.
    const check = (vault: VaultContents) => holder && pinContact(vault, holder);
    check(await keyring.pin({ holder, issuer }));
    await abortable(keyring.update(check), deadline(PIN_MS));
  }

  /** With the layer, a path is not enough: protected frames must flow on it. */
  #report(pathIsUp: boolean): void {
    this.#pathIsUp = pathIsUp;
    const up =
      pathIsUp && !this.#silent && (!this.#state.endToEnd || this.#state.frames?.state === 'flowing');
    this.dispatch(up ? { type: 'media_up', at: monotonicMs() } : { type: 'media_down' });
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
