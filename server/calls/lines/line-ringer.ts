import type { Dialog } from '../../sip/protocol/engine.ts';
import { Refusal } from '../../sip/protocol/refusal.ts';
import { PLACE_MS, type Queues, type Waiter } from '../../storage/state/queues.ts';
import type { Branch } from '../b2bua/branch.ts';
import { hangUp } from '../b2bua/leg.ts';
import type { Ringer } from '../b2bua/ringer.ts';
import { BUSY_EVERYWHERE, BUSY_HERE, Hunt, type HuntAction, UNAVAILABLE } from './hunt.ts';

const LOOK_MS = 1000;

interface Clock {
  now(): number;
  after(ms: number, work: () => void): void;
}

const REAL_CLOCK: Clock = { now: () => performance.now(), after: (ms, work) => setTimeout(work, ms).unref() };

export interface LineCall {
  line: string;
  caller: Pick<Waiter, 'id' | 'source'>;
  queues: Queues;
  isBarred(): Promise<boolean>;
  /** Those on duty who can be rung. Gives nothing once the link is gone. */
  members(): Promise<string[] | undefined>;
  branchesTo(member: string): Promise<Branch[]>;
  ring(branches: Branch[], onRinging: () => void): Ringer;
  onRinging(): void;
  onWaiting(ahead: number): void;
}

interface Offer {
  ringer?: Ringer;
  withdrawn?: true;
  dialog?: Dialog;
}

/** Holds a place in a line's queue, rings each member like a call of its own, and does what the `Hunt` decides. */
export class LineRinger implements Ringer {
  readonly outcome: Ringer['outcome'];
  readonly #call: LineCall;
  readonly #clock: Clock;
  readonly #hunt: Hunt;
  readonly #offers = new Map<string, Offer>();
  /** By member, the device that is in a call. Only it is asked again, or their idle ones would keep ringing. */
  readonly #busyAt = new Map<string, string | undefined>();
  #resolve!: (outcome?: Dialog | Refusal) => void;
  #reject!: (error: unknown) => void;
  #heldUntil = 0;
  #over = false;
  #answered = false;

  constructor(call: LineCall, clock = REAL_CLOCK) {
    this.#call = call;
    this.#clock = clock;
    this.#hunt = new Hunt(clock.now());
    this.outcome = new Promise<Dialog | Refusal | undefined>((resolve, reject) => {
      [this.#resolve, this.#reject] = [resolve, reject];
    }).finally(() => this.#leave());
    this.#run(this.#look());
  }

  cancel(): void {
    this.#resolve();
    this.#perform(this.#hunt.cancelled());
  }

  /** A store that fails takes down this call only. */
  #run(step: Promise<void>): void {
    step.catch((error) => {
      this.#reject(error);
      this.cancel();
    });
  }

  /** A caller who has a place waits out a short failure of a store, for as long as that place lasts. */
  async #look(): Promise<void> {
    try {
      await this.#lookOnce();
      this.#heldUntil = this.#clock.now() + PLACE_MS;
    } catch (error) {
      if (this.#clock.now() >= this.#heldUntil) throw error;
    }
    this.#clock.after(LOOK_MS, () => this.#over || this.#run(this.#look()));
  }

  async #lookOnce(): Promise<void> {
    const { queues, line, caller, isBarred } = this.#call;
    const hunt = this.#hunt;
    const hasPlace = await queues.hold(line, { ...caller, isBarred: await isBarred(), passed: hunt.passed });
    const [places, members] = await Promise.all([queues.of(line), this.#call.members()]);
    if (this.#over) return this.#leave();
    if (!members) return this.#perform(hunt.refuse(UNAVAILABLE));
    if (!hasPlace) return this.#perform(hunt.refuse(BUSY_HERE));
    const own = places.findIndex(({ id }) => id === caller.id);
    const ahead = places.slice(0, own < 0 ? undefined : own).map(({ passed }) => passed);
    this.#perform(hunt.look({ members, ahead }, this.#clock.now()));
  }

  #leave(): void {
    this.#over = true;
    // Should this fail, the place still expires.
    this.#call.queues.leave(this.#call.line, this.#call.caller).catch(() => {});
  }

  #perform(actions: HuntAction[]): void {
    for (const action of actions) {
      if (action.type === 'ring') this.#call.onRinging();
      else if (action.type === 'wait') this.#call.onWaiting(action.ahead);
      else if (action.type === 'refuse') this.#resolve(new Refusal(action.status));
      else if (action.type === 'offer') this.#run(this.#offer(action.member));
      else {
        const offer = this.#offers.get(action.member) as Offer;
        if (action.type === 'hangUp') hangUp(offer.dialog as Dialog);
        else if (action.type === 'connect') {
          this.#answered = true;
          this.#resolve(offer.dialog);
        } else {
          offer.withdrawn = true;
          offer.ringer?.cancel(this.#answered);
        }
      }
    }
  }

  async #offer(member: string): Promise<void> {
    const offer: Offer = {};
    this.#offers.set(member, offer);
    // If a store fails, the member counts as one whose page has just closed.
    const branches = await this.#branchesTo(member).catch(() => []);
    if (!offer.withdrawn && branches.length > 0) {
      offer.ringer = this.#call.ring(branches, () =>
        this.#perform(this.#hunt.ringing(member, this.#clock.now())),
      );
    }
    const outcome = await offer.ringer?.outcome;
    if (!outcome || outcome instanceof Refusal) {
      return this.#perform(this.#hunt.failed(member, outcome?.status ?? 0, this.#clock.now()));
    }
    offer.dialog = outcome;
    this.#perform(this.#hunt.answered(member));
  }

  /** One busy device speaks for its member, for as long as it is connected: their others stop ringing. */
  async #branchesTo(member: string): Promise<Branch[]> {
    const all = await this.#call.branchesTo(member);
    const busy = all.filter(({ device }) => device === this.#busyAt.get(member));
    this.#busyAt.delete(member);
    return (busy.some(({ target }) => typeof target !== 'function') ? busy : all).map((branch) => ({
      ...branch,
      failed: (status, rang) => {
        if (status !== BUSY_HERE) return branch.failed(status, rang);
        this.#busyAt.set(member, branch.device);
        return BUSY_EVERYWHERE;
      },
    }));
  }
}
