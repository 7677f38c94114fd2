import { type Failure, failureOf } from '../../base/failure.ts';
import { isAtEntry } from '../../base/homes.ts';
import type { EndToEndSession } from '../keys/end-to-end-session.ts';
import { Media } from '../media/media.ts';
import { Microphone, type SoundSource } from '../media/microphone.ts';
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
import { isMicrophoneOff } from './call-machine.ts';
import type { CallDependencies, CallHandle } from './dependencies.ts';

type Needs = Pick<CallDependencies, 'home' | 'preferences' | 'onChange'>;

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

  constructor(call: CallHandle, needs: Needs) {
    this.#call = call;
    this.#needs = needs;
  }

  async openMicrophone(): Promise<void> {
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

  /** The path is direct only if no relay can be had and the person agrees. `offer` is the other side's, if it called. */
  async choosePath(offer: string | undefined): Promise<Path> {
    const call = this.#call;
    const { home, preferences } = this.#needs;
    const { domain, link, greeting } = call.state.peer;
    this.#relayRequest = requestFor(domain, offer);
    try {
      return await relayedPath(home, this.#relayRequest, call.ended);
    } catch (error) {
      // A link promises each side that the other does not learn who they are.
      if (link || greeting !== undefined) throw error;
      // An entry promises that the home does not learn the browser's address.
      if (isAtEntry()) throw error;
      const { code } = failureOf(error);
      // A relay that fails needs the person's setting too. Otherwise anyone who can block it could bring the question up.
      const isOffered = code === 'relay_none' || (code === 'relay_silent' && preferences.allowDirect);
      if (!isOffered) throw error;
      await call.ask({ about: 'direct', reason: code });
      return DIRECT;
    }
  }

  /** A relayed call stays relayed. A direct call asks again, because the new network shows another address. */
  async renewPath(past: PastPaths, needless: AbortSignal): Promise<Path> {
    if (past.inUse.kind !== 'direct')
      return renewedPath(this.#needs.home, this.#relayRequest as PathRequest, needless, past);
    await this.#call.ask({ about: 'direct', reason: 'new_path' }, needless);
    return DIRECT;
  }

  /** The microphone must be open. Without a session, the call is not end-to-end encrypted. */
  connect(path: Path, session: EndToEndSession | undefined): Media {
    const call = this.#call;
    this.firstPath = path;
    this.connection = new Media(this.microphone as SoundSource, path, session, call.ended, {
      onTrack: (track) => {
        this.remote = new MediaStream([track]);
        this.#needs.onChange();
      },
      onUp: () => call.dispatch({ type: 'path', up: true }),
      onDown: () => call.dispatch({ type: 'path', up: false }),
      onPictures: (pictures) => call.dispatch({ type: 'pictures', pictures }),
      onTrouble: this.#onTrouble,
      onFailure: this.#onFailure,
    });
    return this.connection;
  }

  readonly #onTrouble = (trouble: Failure | undefined) => this.#call.dispatch({ type: 'trouble', trouble });
  readonly #onFailure = (cause: Failure) => this.#call.dispatch({ type: 'ended', cause });
}
