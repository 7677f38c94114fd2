import type { Address } from '../../shared/address.ts';
import type { Service } from '../../shared/api.ts';
import { MODES } from '../../shared/modes.ts';
import { monotonicMs } from '../clock.ts';
import { DomainKeyChanged, type KeyChanged } from '../failure.ts';
import { linkApiOf } from '../links/api.ts';
import type { Parts } from './call.ts';
import { CallerLookups } from './caller-lookups.ts';
import { Calls, type CallsState } from './calls.ts';
import { Documents, repinDomain } from './documents.ts';
import { Door } from './door.ts';
import { usableMode } from './exposure.ts';
import type { Home, Keyring } from './home.ts';
import { IncomingCall } from './incoming-call.ts';
import { repinContact } from './keys/contacts.ts';
import { Line, type LineState } from './line.ts';
import { Observable } from './observable.ts';
import { ordinaryMode } from './ordinary.ts';
import { OutgoingCall } from './outgoing-call.ts';
import type { Preferences } from './preferences.ts';
import { Pseudonyms } from './pseudonyms.ts';
import { receive } from './reception.ts';
import { visitAt, whileRoaming } from './roaming/visit.ts';
import { keepSeat } from './seat.ts';
import type { Connection } from './sip/connection.ts';
import { type TestState, testCall } from './test-call.ts';
import { handOver, preferencesAfter } from './transfer.ts';

/** For a call's BYE to leave, and be answered. */
const AFTER_CALL_MS = 5000;

export interface PhoneState extends CallsState {
  line: LineState;
  preferences: Preferences;
  /** What the home last said about itself. */
  service?: Service;
}

/** One account's phone: a line and at most two calls. Views read `state` and call the methods. */
export class Phone extends Observable<PhoneState> {
  readonly calls: Calls = new Calls((state) => {
    this.update(state);
    queueMicrotask(() => this.door.reconsider());
  });
  readonly door = new Door(this.calls);
  /** How many seconds `monotonicMs` is behind the home's date, to the nearest ten. */
  clockLag = 0;
  readonly #home: Home;
  readonly #keyring: Keyring;
  readonly #documents: Documents;
  readonly #pseudonyms: Pseudonyms;
  readonly #line: Line;
  /** A change of proxy that waits for the calls to end. */
  #deferred: Partial<Preferences> | undefined;

  constructor(home: Home, keyring: Keyring, preferences: Preferences) {
    super({ line: { status: 'connecting' }, preferences });
    this.#home = { ...home, service: () => this.#noteService(home) };
    this.#keyring = keyring;
    this.#documents = new Documents(home, keyring);
    this.#pseudonyms = new Pseudonyms(home, this.#documents);
    const lookups = new CallerLookups({
      holdings: linkApiOf(home.credentials).holdings,
      now: () => Math.floor(monotonicMs() / 1000) + this.clockLag,
    });
    this.#line = new Line(home, {
      pseudonym: async () => {
        // A phone that is ready has keys.
        const [service] = await Promise.all([this.#home.service(), keyring.sync()]);
        return this.#pseudonyms.forRegister(this.state.preferences.mode, service);
      },
      onState: (line) => {
        if (line.status === 'down') this.#pseudonyms.discardTickets();
        this.update({ line });
      },
      visit: () => {
        const { visited } = this.state.preferences;
        return visited && visitAt(this.#home, this.#pseudonyms, visited);
      },
      onInvite: (invitation, connection) =>
        void receive(invitation, this.#partsFor(connection), this.door, lookups),
      onSent: (callId, message) => this.calls.find(callId)?.dispatch({ type: 'sent', message }),
    });
    this.calls.onEnded(() => setTimeout(() => this.#deferred && this.prefer(this.#deferred), AFTER_CALL_MS));
    void this.#line.run();
  }

  /** `endToEnd` is false only if the person chose to call a phone that lacks the layer. */
  dial(target: Address, endToEnd: boolean): void {
    const { connection } = this.#line;
    if (!connection || !this.calls.isIdle) return;
    this.#place(new OutgoingCall(target, endToEnd, this.#partsFor(connection)));
  }

  /** For a domain that does not run Sotto. The callee's name travels in the clear, so the person must choose this. */
  dialOrdinary(target: Address): void {
    const { preferences, service } = this.state;
    const [{ connection }, mode] = [this.#line, ordinaryMode(preferences.mode, service)];
    if (!connection || !mode || !this.calls.isIdle) return;
    const parts = { ...this.#partsFor(connection), preferences: { ...preferences, mode }, ordinary: true };
    this.#place(new OutgoingCall(target, false, parts));
  }

  /** The person agrees to the transfer that the call in front asks for. */
  acceptTransfer(): void {
    const [{ connection }, old] = [this.#line, this.calls.front];
    const transfer = old?.state.talk.transfer;
    if (!connection || !old || !this.calls.hasRoom) return;
    if (transfer?.by !== 'there' || transfer.status !== 'asked') return;
    const preferences = preferencesAfter(old.state, this.state.preferences);
    const next = new OutgoingCall(transfer.target, true, { ...this.#partsFor(connection), preferences });
    handOver(old, next);
    this.#place(next);
  }

  /** A mode that hides nothing shows it whatever was chosen. */
  transferShowsName(): boolean {
    const { call, preferences, service } = this.state;
    const { mode, showName } = call ? preferencesAfter(call, preferences) : preferences;
    return showName || usableMode(mode, service?.modes ?? MODES) === 'plain';
  }

  answer(): void {
    this.calls.turnToWaiting();
    const { front } = this.calls;
    if (front instanceof IncomingCall) void front.answer();
  }

  /** Cancels, declines or ends the call in front, whichever applies. */
  hangUp(): void {
    this.calls.front?.end('here');
  }

  /** For a tab that goes away. Unlike declining, it lets the user's other devices ring on. */
  leaveCall(): void {
    for (const call of [...this.door.outside, ...this.calls.live]) call.end('finished');
  }

  mute(muted: boolean): void {
    this.calls.front?.mute(muted);
  }

  async markCompared(): Promise<void> {
    await this.calls.front?.markCompared();
  }

  test(cancelled: AbortSignal, onChange: (change: Partial<TestState>) => void): void {
    void testCall(this.#home, cancelled, onChange);
  }

  /** Forgets the last call. */
  dismiss(): void {
    this.calls.dismiss();
  }

  /** Another tab can change the proxy during a call. The call would follow the line there, and might show a name. */
  prefer(change: Partial<Preferences>): void {
    if ('visited' in change) {
      this.#deferred = this.calls.isIdle ? undefined : change;
      if (this.#deferred) return;
    }
    this.update({ preferences: { ...this.state.preferences, ...change } });
    if ('visited' in change) this.#line.reroute();
    else if (change.mode) this.reconnect();
  }

  /** A call that rings can then be answered. One that the change stopped must be dialled again. */
  async acceptKey(change: KeyChanged): Promise<void> {
    const ofDomain = change instanceof DomainKeyChanged;
    await this.#keyring.update((vault) =>
      ofDomain ? repinDomain(vault, change) : repinContact(vault, change.holder, false),
    );
    this.calls.live.find(({ state }) => state.obstacle === change)?.dispatch({ type: 'key_accepted' });
    this.dismiss();
    if (ofDomain) this.reconnect();
  }

  reconnect(): void {
    this.#line.wake();
  }

  /** Takes the account's calls over from another tab. */
  takeOver(): void {
    this.#line.takeOver();
  }

  unregister(): Promise<void> {
    return this.#line.unregister();
  }

  close(): void {
    this.unsubscribeAll();
    this.leaveCall();
    this.#line.close();
  }

  #place(call: OutgoingCall): void {
    keepSeat(this.#home.credentials, call.ended);
    this.calls.add(call);
    this.calls.swap();
    void call.place().then(() => {
      // The refusal may be of the device rather than the call; registering finds out.
      const code = call.state.failure?.code;
      if (code === 'refused' || code === 'device_revoked') this.reconnect();
    });
  }

  #partsFor(connection: Connection): Parts {
    return {
      home: this.#home,
      keyring: this.#keyring,
      documents: this.#documents,
      pseudonyms: this.#pseudonyms,
      connection,
      preferences: this.state.preferences,
      transferable: true,
      recordDays: this.state.service?.recordDays,
      onChange: this.calls.changed,
    };
  }

  async #noteService(home: Home): Promise<Service> {
    const offered = await home.service();
    const service = this.state.preferences.visited ? whileRoaming(offered) : offered;
    this.clockLag = Math.round((service.now - monotonicMs() / 1000) / 10) * 10;
    this.update({ service });
    return service;
  }
}
