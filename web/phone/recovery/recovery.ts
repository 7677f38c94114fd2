import type { Session } from 'sip.js';
import type { Owner } from '../../../shared/sip/dialog-owner.ts';
import { Failure } from '../../base/failure.ts';
import { abortable, aborted, deadline, pause } from '../../base/waiting.ts';
import type { Media } from '../media/media.ts';
import { haveSameRelay, type PastPaths, type Path } from '../relay/path.ts';
import { reachesExit } from '../relay/probe.ts';
import type { Connection } from '../sip/connection.ts';
import { bindMedia } from '../sip/description-handler.ts';
import { DialogReattacher } from './dialog-reattacher.ts';
import { MediaWatchdog, RESTART_MS, type Role, SAMPLE_MS, type Step } from './media-watchdog.ts';
import { onNetworkChange } from './network-change.ts';

/** RFC 3261 section 14.1. The home also says it for a party that is not back yet. */
const REQUEST_PENDING = 491;
/** The first comes soon, because the home gives up an offer to a party's old socket just when that party is back. */
const RETRY_MS = { first: 20, later: 400 };
/** Half the life of a relay's credentials. */
const PATH_FRESH_MS = 60_000;
/** A relay that won a probe this recently need not be tried again. */
const PROBE_FRESH_MS = 2000;
const OVERTAKEN_MS = 2000;

export interface Recovering {
  session: Session;
  connection: Connection;
  owner: Owner;
  media: Pick<
    Media,
    'describe' | 'accept' | 'ufrags' | 'pulse' | 'isRestart' | 'offerRestart' | 'withdrawOffer'
  >;
  ended: AbortSignal;
  role: Role;
  isPaused(): boolean;
  /** The one that the call began on. */
  path: Path;
  /** A new path of the kind that the call has. It is no longer wanted once `needless` aborts. */
  findPath(past: PastPaths, needless: AbortSignal): Promise<Path>;
  /** One that needs no answer from the home, if the call can have that. */
  sparePath(inUse: Path, needless: AbortSignal): Promise<Path | undefined>;
  askForOffer(ufrag: string): void;
  onPath(path: Path): void;
  onSilent(silent: boolean): void;
  onEnd(cause: 'there' | Failure): void;
}

/** A path is good for the network on which this socket was opened. */
interface Prepared {
  path: Path;
  socket: AbortSignal;
  at: number;
}

const ifFresh = (prepared: Prepared | undefined, ms: number) =>
  prepared && !prepared.socket.aborted && performance.now() - prepared.at < ms ? prepared : undefined;

/** Carries a call over a change of network or the loss of a relay: its dialog to a new socket, its media to a new path. */
export class Recovery {
  readonly #call: Recovering;
  readonly #watchdog: MediaWatchdog;
  readonly #dialog: DialogReattacher;
  #path: Path;
  #prepared: Promise<Prepared | undefined> | undefined;
  /** Aborts when the sound is back. */
  #silence = new AbortController();
  #offer: 'none' | 'open' | 'sent' = 'none';

  constructor(call: Recovering) {
    const { session, connection, owner, media, ended } = call;
    this.#call = call;
    this.#path = call.path;
    this.#watchdog = new MediaWatchdog(call.role !== 'alone');
    bindMedia(session, { describe: () => media.describe(), accept: (sdp) => this.#accept(sdp) });
    this.#dialog = new DialogReattacher(session, connection, owner, ended, {
      onMoved: () => this.#watchdog.moved(),
      onGone: () => this.#watchdog.orphaned(),
      onHangUp: () => call.onEnd('there'),
    });
    onNetworkChange(() => this.#watchdog.networkChanged(), ended);
    this.#watch().catch(() => {
      // Only a closed peer connection has no statistics, and the media reports its own end.
    });
  }

  /** The other side asks for an offer. A request that an outage has held up names a path that is gone. */
  handOff(ufrag: string): void {
    // On a direct path, an offer would put a question to a person who hears nothing wrong.
    if (this.#path.via && ufrag === this.#call.media.ufrags.there) this.#watchdog.wantNewPath();
  }

  async #watch(): Promise<void> {
    const { media, ended, role, isPaused } = this.#call;
    for (; !ended.aborted; await pause(this.#watchdog.sampleMs, ended)) {
      const pulse = await abortable(media.pulse(), ended);
      const sample = { ...pulse, now: performance.now(), role, paused: isPaused() };
      for (const step of this.#watchdog.sample(sample)) this.#take(step);
    }
  }

  #take(step: Step): void {
    const call = this.#call;
    if (step === 'check') void call.connection.check(call.role !== 'alone');
    else if (step === 'probe') this.#prepared = this.#prepareEarly();
    else if (step === 'prepare') this.#prepared = this.#prepare(this.#prepared);
    else if (step === 'search') void this.#search();
    else if (step === 'offer') void this.#restart();
    else if (step === 'ask') call.askForOffer(call.media.ufrags.here);
    else if (step === 'give_up') call.onEnd(new Failure('connection_lost'));
    else if (step === 'interrupted') call.onSilent(true);
    else this.#resume();
  }

  #resume(): void {
    this.#silence.abort();
    this.#silence = new AbortController();
    // On a direct path, the other side's new packets can overtake its offer, to which the person has just agreed.
    // Later, the device may be on a network that they have not agreed to show.
    const prepared = this.#prepared;
    const forget = () => {
      if (this.#prepared === prepared) this.#prepared = undefined;
    };
    if (this.#path.via) forget();
    else setTimeout(forget, OVERTAKEN_MS);
    this.#call.onSilent(false);
  }

  /**
   * The path is ready at once if it reaches the exit. Otherwise a relay has failed, and the home is asked once it can
   * know which. Meanwhile the side that follows holds back its answer.
   */
  async #prepareEarly(): Promise<Prepared | undefined> {
    const silence = this.#silence.signal;
    const over = deadline(RESTART_MS - SAMPLE_MS, silence, this.#call.ended);
    const path = await this.#call.sparePath(this.#path, over).catch(() => undefined);
    const works = path?.via && (await reachesExit(path.via, over).catch(() => false));
    const at = performance.now();
    if (!works) await aborted(over);
    const socket = await this.#dialog.live().catch(() => undefined);
    if (!socket || silence.aborted) return undefined;
    const prepared = path && { path, socket, at };
    return works ? prepared : this.#prepare(prepared);
  }

  /** Gives nothing if the dialog is gone, the sound is back, or no relay is to be had now. */
  async #prepare(earlier?: Prepared | Promise<Prepared | undefined>): Promise<Prepared | undefined> {
    try {
      const silence = this.#silence.signal;
      const probed = ifFresh(await earlier, PROBE_FRESH_MS);
      const socket = probed?.socket ?? (await this.#dialog.live());
      const needless = AbortSignal.any([socket, silence]);
      await abortable(this.#call.connection.drained, needless);
      const finding = this.#call.findPath({ inUse: this.#path, probed: probed?.path }, needless);
      return { path: await abortable(finding, needless), socket, at: performance.now() };
    } catch {
      return undefined;
    }
  }

  async #search(): Promise<void> {
    if (!this.#path.via) return;
    const search = this.#prepare();
    this.#prepared = search;
    const found = await search;
    // An interruption or an offer may have taken the search over.
    if (this.#prepared !== search) return;
    if (found && !haveSameRelay(found.path, this.#path)) this.#watchdog.wantNewPath();
    else this.#prepared = undefined;
  }

  /** The path that was made ready, if it is still good, or else a new one, unless that has become `needless`. */
  async #nextPath(needless?: AbortSignal): Promise<Prepared | undefined> {
    const early = await this.#prepared;
    this.#prepared = undefined;
    if (needless?.aborted) return undefined;
    return ifFresh(early, PATH_FRESH_MS) ?? this.#prepare();
  }

  #use(path: Path): void {
    this.#path = path;
    this.#call.onPath(path);
  }

  async #restart(): Promise<void> {
    const prepared = await this.#nextPath(this.#silence.signal);
    // A browser that makes no offer, like a party that takes none, is tried again while the silence lasts.
    const answered = prepared !== undefined && (await this.#offerOn(prepared).catch(() => false));
    if (!answered) await this.#call.media.withdrawOffer().catch(() => {});
    this.#offer = 'none';
    this.#watchdog.offered(performance.now(), answered);
  }

  /** One offer is repeated until the other party is back, because each new one takes a port at the exit. */
  async #offerOn({ path, socket }: Prepared): Promise<boolean> {
    this.#offer = 'open';
    await this.#call.media.offerRestart(path);
    for (let ms = RETRY_MS.first; !socket.aborted; ms = RETRY_MS.later) {
      this.#offer = 'sent';
      const status = await abortable(this.#dialog.reinvite(), this.#call.ended);
      this.#offer = 'open';
      if (status === 200) this.#use(path);
      if (status !== REQUEST_PENDING) return status === 200;
      await pause(ms, socket);
    }
    return false;
  }

  async #accept(sdp: string): Promise<void> {
    const { media } = this.#call;
    // SIP.js refuses an offer that crosses a re-INVITE, but not one that comes between two.
    if (this.#offer === 'open') throw new Error('An offer of this side is open');
    if (this.#offer === 'sent' || !media.isRestart(sdp)) return media.accept(sdp);
    this.#watchdog.restarted();
    const prepared = await this.#nextPath();
    if (!prepared) throw new Failure('relay_failed');
    await media.accept(sdp, prepared.path);
    this.#use(prepared.path);
  }
}
