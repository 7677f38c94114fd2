import { type Invitation, SessionState } from 'sip.js';
import type { Address } from '../../shared/address.ts';
import type { Service } from '../../shared/api.ts';
import { CallKeyError } from '../../shared/call-keys/errors.ts';
import { DomainKeyChanged, type KeyChanged } from '../failure.ts';
import type { Call, Parts } from './call.ts';
import type { CallState } from './call-state.ts';
import { Documents, repinDomain } from './documents.ts';
import type { Home, Keyring } from './home.ts';
import { IncomingCall, readInvite } from './incoming-call.ts';
import { repinContact } from './keys/contacts.ts';
import { screen } from './keys/screening.ts';
import { Line, type LineState } from './line.ts';
import { isAnswerable } from './media/sdp.ts';
import { OutgoingCall } from './outgoing-call.ts';
import type { Preferences } from './preferences.ts';
import { Pseudonyms } from './pseudonyms.ts';
import type { Connection } from './sip/connection.ts';
import { BUSY_HERE, NOT_ACCEPTABLE_HERE, TEMPORARILY_UNAVAILABLE, UNDECIPHERABLE } from './sip/status.ts';

export interface PhoneState {
  line: LineState;
  preferences: Preferences;
  /** What the home last said about itself. */
  service?: Service;
  /** The present call, or the last one until it is dismissed. */
  call?: CallState;
  remote?: MediaStream;
}

/** One account's phone: a line and at most one call. Views read `state` and call the methods. */
export class Phone {
  readonly #home: Home;
  readonly #keyring: Keyring;
  readonly #documents: Documents;
  readonly #pseudonyms: Pseudonyms;
  readonly #line: Line;
  readonly #listeners = new Set<() => void>();
  #state: PhoneState;
  #call: Call | undefined;

  constructor(home: Home, keyring: Keyring, preferences: Preferences) {
    this.#home = { ...home, service: () => this.#noteService(home) };
    this.#keyring = keyring;
    this.#documents = new Documents(home, keyring);
    this.#pseudonyms = new Pseudonyms(home, this.#documents);
    this.#state = { line: { status: 'connecting' }, preferences };
    this.#line = new Line(home, {
      pseudonym: async () => {
        // A phone that is ready has keys.
        const [service] = await Promise.all([this.#home.service(), keyring.sync()]);
        return this.#pseudonyms.forRegister(this.#state.preferences.mode, service);
      },
      onState: (line) => {
        if (line.status === 'down') this.#pseudonyms.discardTickets();
        this.#update({ line });
      },
      onInvite: (invitation, connection) => void this.#receive(invitation, connection),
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

  /** `endToEnd` is false only if the person chose to call a phone that lacks the layer. */
  dial(target: Address, endToEnd: boolean): void {
    const { connection } = this.#line;
    if (!connection || this.#busy) return;
    const call = new OutgoingCall(target, endToEnd, this.#partsFor(connection));
    this.#show(call);
    void call.place().then(() => {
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

  goDirect(): void {
    this.#call?.goDirect();
  }

  async markCompared(): Promise<void> {
    await this.#call?.markCompared();
  }

  /** Forgets the last call. */
  dismiss(): void {
    if (!this.#busy) this.#show(undefined);
  }

  prefer(change: Partial<Preferences>): void {
    this.#update({ preferences: { ...this.#state.preferences, ...change } });
    if (change.mode) this.reconnect();
  }

  /** A call that rings can then be answered. One that the change stopped is dialled again. */
  async acceptKey(change: KeyChanged): Promise<void> {
    const ofDomain = change instanceof DomainKeyChanged;
    await this.#keyring.update((vault) =>
      ofDomain ? repinDomain(vault, change) : repinContact(vault, change.holder, false),
    );
    if (this.#call?.state.obstacle === change) this.#call.dispatch({ type: 'key_accepted' });
    this.dismiss();
    if (ofDomain) this.reconnect();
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

  async #receive(invitation: Invitation, connection: Connection): Promise<void> {
    const { request } = invitation;
    const refuse = (statusCode: number) => void invitation.reject({ statusCode });
    if (this.#busy) return refuse(BUSY_HERE);
    if (!isAnswerable(request.body ?? '')) return refuse(NOT_ACCEPTABLE_HERE);
    const parts = this.#partsFor(connection);
    const found = await screen(parts, request, readInvite(request).peer, () => invitation.progress()).catch(
      (error) => (error instanceof CallKeyError ? UNDECIPHERABLE : TEMPORARILY_UNAVAILABLE),
    );
    // Meanwhile the caller may have given up, or another call begun.
    if (invitation.state !== SessionState.Initial || connection.closed.aborted) return;
    if (this.#busy) return refuse(BUSY_HERE);
    if (typeof found === 'number') return refuse(found);
    this.#show(new IncomingCall(invitation, found, parts));
  }

  #partsFor(connection: Connection): Parts {
    return {
      home: this.#home,
      keyring: this.#keyring,
      documents: this.#documents,
      pseudonyms: this.#pseudonyms,
      connection,
      preferences: this.#state.preferences,
      onChange: this.#publishCall,
    };
  }

  async #noteService(home: Home): Promise<Service> {
    const service = await home.service();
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
