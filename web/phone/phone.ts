import type { Invitation } from 'sip.js';
import type { Address } from '../../shared/address.ts';
import type { Service } from '../../shared/api.ts';
import type { Mode } from '../../shared/modes.ts';
import type { KeyChanged } from '../failure.ts';
import type { Call } from './call.ts';
import type { CallState } from './call-state.ts';
import type { Home, Pins } from './home.ts';
import { IncomingCall } from './incoming-call.ts';
import { Line, type LineState } from './line.ts';
import { isAnswerable } from './media/sdp.ts';
import { OutgoingCall } from './outgoing-call.ts';
import { Pseudonyms } from './pseudonyms.ts';
import type { Connection } from './sip/connection.ts';
import { BUSY_HERE, NOT_ACCEPTABLE_HERE } from './sip/status.ts';

export interface PhoneState {
  line: LineState;
  /** The mode that the person chose. */
  mode: Mode;
  /** What the home last said about itself. */
  service?: Service;
  /** The present call, or the last one until it is dismissed. */
  call?: CallState;
  remote?: MediaStream;
}

/** One account's phone: a line and at most one call. Views read `state` and call the methods. */
export class Phone {
  readonly #home: Home;
  readonly #pins: Pins;
  readonly #pseudonyms: Pseudonyms;
  readonly #line: Line;
  readonly #listeners = new Set<() => void>();
  #state: PhoneState;
  #call: Call | undefined;

  constructor(home: Home, pins: Pins, mode: Mode) {
    this.#home = home;
    this.#pins = pins;
    this.#pseudonyms = new Pseudonyms(home, pins);
    this.#state = { line: { status: 'connecting' }, mode };
    this.#line = new Line(home, {
      pseudonym: async () => this.#pseudonyms.forRegister(this.#state.mode, await this.#service()),
      onState: (line) => {
        if (line.status === 'down') this.#pseudonyms.discardTickets();
        this.#update({ line });
      },
      onInvite: (invitation, connection) => this.#receive(invitation, connection),
      onSent: (callId, message) => {
        if (this.#call && this.#call.id === callId) this.#call.dispatch({ type: 'sent', message });
      },
    });
    void this.#line.run();
  }

  get state(): PhoneState {
    return this.#state;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  dial(target: Address): void {
    const { connection } = this.#line;
    if (!connection || this.#busy) return;
    const { mode } = this.#state;
    const call = new OutgoingCall(target, mode, connection, this.#publishCall);
    this.#show(call);
    const nameFor = async (offer: string) =>
      this.#pseudonyms.forInvite(mode, await this.#service(), target, offer);
    void call.place(nameFor).then(() => {
      // The refusal may be of the device rather than the call; registering finds out.
      const code = call.state.failure?.code;
      if (code === 'refused' || code === 'device_revoked') this.reconnect();
    });
  }

  answer(): void {
    if (this.#call instanceof IncomingCall) void this.#call.answer();
  }

  /** Cancels, declines or ends the call, whichever applies. */
  hangUp(): void {
    this.#call?.end('here');
  }

  /** For a tab that goes away. Unlike declining, it lets the user's other devices ring on. */
  leaveCall(): void {
    this.#call?.end('finished');
  }

  mute(muted: boolean): void {
    this.#call?.mute(muted);
  }

  /** Forgets the last call. */
  dismiss(): void {
    if (!this.#busy) this.#show(undefined);
  }

  setMode(mode: Mode): void {
    this.#update({ mode });
    this.reconnect();
  }

  async acceptKey({ domain, signingKey }: KeyChanged): Promise<void> {
    await this.#pins.replacePin(domain, signingKey);
    this.dismiss();
    this.reconnect();
  }

  reconnect(): void {
    this.#line.wake();
  }

  unregister(): Promise<void> {
    return this.#line.unregister();
  }

  close(): void {
    this.#listeners.clear();
    this.leaveCall();
    this.#line.close();
  }

  get #busy(): boolean {
    return this.#call !== undefined && !this.#call.ended.aborted;
  }

  #receive(invitation: Invitation, connection: Connection): void {
    if (this.#busy) return void invitation.reject({ statusCode: BUSY_HERE });
    if (!isAnswerable(invitation.body ?? ''))
      return void invitation.reject({ statusCode: NOT_ACCEPTABLE_HERE });
    const call = new IncomingCall(invitation, connection, this.#publishCall);
    this.#show(call);
    call.ring();
  }

  async #service(): Promise<Service> {
    const service = await this.#home.service();
    this.#update({ service });
    return service;
  }

  #show(call: Call | undefined): void {
    this.#call = call;
    this.#publishCall();
  }

  readonly #publishCall = (): void => this.#update({ call: this.#call?.state, remote: this.#call?.remote });

  #update(change: Partial<PhoneState>): void {
    this.#state = { ...this.#state, ...change };
    for (const listener of this.#listeners) listener();
  }
}
