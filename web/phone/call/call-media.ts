import { type Failure, failureOf } from '../../base/failure.ts';
import { isAtEntry } from '../../base/homes.ts';
import { abortable } from '../../base/waiting.ts';
import type { EndToEndSession } from '../keys/end-to-end-session.ts';
import { microphoneAllowed } from '../media/capture.ts';
import { Media, type MediaEvents } from '../media/media.ts';
import { Microphone, type SoundSource } from '../media/microphone.ts';
import { createConnection } from '../media/peer-connection.ts';
import { silence } from '../media/silence.ts';
import {
  DIRECT,
  type PastPaths,
  type Path,
  type PathRequest,
  relayedPath,
  renewedPath,
  requestFor,
} from '../relay/path.ts';
import { release } from '../relay/release.ts';
import { SpareGrant } from '../relay/spare-grant.ts';
import { isMicrophoneOff } from './call-machine.ts';
import type { CallDependencies, CallHandle } from './dependencies.ts';

type Needs = Pick<CallDependencies, 'home' | 'preferences' | 'onChange'>;

type SessionMaker = (ended: AbortSignal) => EndToEndSession | undefined;

/** A call's microphone and peer connection, and the choice of the path that its sound takes. */
export class CallMedia {
  microphone: SoundSource | undefined;
  connection: Media | undefined;
  /** What the other side says. */
  remote: MediaStream | undefined;
  /** The one that the connection was made with. */
  firstPath: Path | undefined;
  readonly #call: CallHandle;
  readonly #needs: Needs;
  #relayRequest: PathRequest | undefined;
  #spare: SpareGrant | undefined;

  constructor(call: CallHandle, needs: Needs) {
    this.#call = call;
    this.#needs = needs;
  }

  /**
   * Opens the microphone, and gives a connection that has taken `offer`, the other side's if it called. The relays are
   * probed meanwhile, unless the browser is going to ask for the microphone. On the likely path, the connection is
   * set up without waiting for the probe. Without a session, the call is not end-to-end encrypted.
   */
  async open(offer: string | undefined, sessionUntil: SessionMaker): Promise<Media> {
    const { state, ended } = this.#call;
    const request = requestFor(state.peer.domain, offer);
    this.#relayRequest = request;
    const opening = this.#openMicrophone();
    await Promise.race([opening, microphoneAllowed()]);

    const givenUp = new AbortController();
    const stop = AbortSignal.any([ended, givenUp.signal]);
    let early: Promise<Media> | undefined;
    let earlyUrl: string | undefined;
    const onLikely = (path: Path) => {
      const connection = createConnection(path, state.endToEnd);
      const unused = (error: unknown) => {
        release(connection);
        throw error;
      };
      earlyUrl = path.via?.url;
      early = abortable(opening, stop).then(
        () => this.#connect(path, offer, sessionUntil, stop, connection),
        unused,
      );
      early.catch(() => {});
    };
    const finding = relayedPath(this.#needs.home, request, stop, { onLikely });
    // Each of these failures counts only where it is awaited.
    finding.catch(() => {});
    const giveUp = (error: unknown) => {
      givenUp.abort();
      throw error;
    };
    await opening.catch(giveUp);
    const path = await finding.catch(giveUp).catch((error) => this.#askForDirect(error));

    ended.throwIfAborted();
    this.firstPath = path;
    this.#call.dispatch({ type: 'routed', path: path.kind });
    if (early && path.via?.url === earlyUrl) return early;
    givenUp.abort();
    return this.#connect(path, offer, sessionUntil, ended);
  }

  async #openMicrophone(): Promise<void> {
    const call = this.#call;
    const onTaken = (taken: boolean) => call.dispatch({ type: 'microphone_taken', taken });
    if (call.state.textOnly) {
      this.microphone = silence(call.ended, onTaken);
      return;
    }
    this.microphone = await Microphone.open(call.ended, {
      onTaken,
      onChange: () => this.#needs.onChange(),
      onUnplugged: () => call.dispatch({ type: 'unplugged' }),
      onTrouble: this.#onTrouble,
      onFailure: this.#onFailure,
    });
    this.microphone.mute(isMicrophoneOff(call.state));
  }

  /** The path is direct only if no relay can be had, for the reason `error`, and the person agrees. */
  async #askForDirect(error: unknown): Promise<Path> {
    const { link, greeting } = this.#call.state.peer;
    // A link promises each side that the other does not learn who they are.
    if (link || greeting !== undefined) throw error;
    // An entry promises that the home does not learn the browser's address.
    if (isAtEntry()) throw error;
    const { code } = failureOf(error);
    // A relay that fails needs the person's setting too. Otherwise anyone who can block it could bring the question up.
    const isOffered =
      code === 'relay_none' || (code === 'relay_silent' && this.#needs.preferences.allowDirect);
    if (!isOffered) throw error;
    await this.#call.ask({ about: 'direct', reason: code });
    return DIRECT;
  }

  /** Towards a direct path, an early offer would put a question to a person after every short gap. */
  keepSpareGrant(): void {
    const { state, ended } = this.#call;
    if (state.endToEnd && this.firstPath?.via && this.connection?.otherIsRelayed)
      this.#spare = new SpareGrant(() => this.#needs.home.relays(this.#relayRequest as PathRequest), ended);
  }

  /** A new path from the spare grant, if there is one. The connection allocates on it at once. */
  async sparePath(inUse: Path, needless: AbortSignal): Promise<Path | undefined> {
    const grant = this.#spare?.take();
    if (!grant) return undefined;
    const onLikely = (path: Path) => this.connection?.expectRestart(path);
    const request = this.#relayRequest as PathRequest;
    const path = await relayedPath({ relays: async () => grant }, request, needless, {
      past: { inUse },
      onLikely,
    });
    onLikely(path);
    return path;
  }

  /** A relayed call stays relayed. A direct call asks again, because the new network shows another address. */
  async renewPath(past: PastPaths, needless: AbortSignal): Promise<Path> {
    if (past.inUse.kind !== 'direct')
      return renewedPath(this.#needs.home, this.#relayRequest as PathRequest, needless, past);
    await this.#call.ask({ about: 'direct', reason: 'new_path' }, needless);
    return DIRECT;
  }

  async #connect(
    path: Path,
    offer: string | undefined,
    sessionUntil: SessionMaker,
    ended: AbortSignal,
    connection?: RTCPeerConnection,
  ): Promise<Media> {
    const call = this.#call;
    const events: MediaEvents = {
      onTrack: (track) => {
        this.remote = new MediaStream([track]);
        this.#needs.onChange();
      },
      onUp: () => call.dispatch({ type: 'path', up: true }),
      onDown: () => call.dispatch({ type: 'path', up: false }),
      onPictures: (pictures) => call.dispatch({ type: 'pictures', pictures }),
      onTrouble: this.#onTrouble,
      // Until a path is chosen, it is the probe that says whether a relay answers.
      onFailure: (cause) => (this.firstPath || cause.code !== 'no_media_path') && this.#onFailure(cause),
    };
    const microphone = this.microphone as SoundSource;
    const media = new Media(microphone, path, sessionUntil(ended), ended, events, connection);
    this.connection = media;
    await media.begin(offer);
    return media;
  }

  readonly #onTrouble = (trouble: Failure | undefined) => this.#call.dispatch({ type: 'trouble', trouble });
  readonly #onFailure = (cause: Failure) => this.#call.dispatch({ type: 'ended', cause });
}
