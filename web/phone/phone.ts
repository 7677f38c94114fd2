import type { Service } from '../../shared/api/home.ts';
import type { Address } from '../../shared/base/address.ts';
import type { GroupRole } from '../../shared/call-keys/in-call.ts';
import { MODES } from '../../shared/sealed-id/modes.ts';
import { monotonicMs } from '../base/clock.ts';
import { DomainKeyChanged, type KeyChanged } from '../base/failure.ts';
import { Observable } from '../base/observable.ts';
import { stayActiveTab } from './active-tab-lock.ts';
import { Calls, type CallsState } from './call/calls.ts';
import type { CallDependencies } from './call/dependencies.ts';
import { Group } from './call/group.ts';
import { IncomingCall } from './call/incoming-call.ts';
import { OutgoingCall } from './call/outgoing-call.ts';
import type { FindLink } from './call/screening.ts';
import { handOver, preferencesAfter } from './call/transfer.ts';
import { Documents, repinDomain } from './home/documents.ts';
import { pskFinder } from './home/hello-secrets.ts';
import type { Home, Keyring } from './home/home.ts';
import type { Preferences } from './home/preferences.ts';
import { Pseudonyms } from './home/pseudonyms.ts';
import { ordinaryMode, usableMode } from './home/usable-modes.ts';
import { visitAt, whileRoaming } from './home/visit.ts';
import { type ConnectionState, HomeConnection } from './home-connection.ts';
import { IncomingCallFilter } from './incoming-call-filter.ts';
import { repinContact } from './keys/contacts.ts';
import { allowSound } from './media/audio-context.ts';
import { receive } from './receive-invite.ts';
import type { Connection } from './sip/connection.ts';
import { type TestState, testCall } from './test-call.ts';

/** For a call's BYE to leave, and be answered. */
const AFTER_CALL_MS = 5000;

export interface PhoneState extends CallsState {
  homeConnection: ConnectionState;
  preferences: Preferences;
  /** What the home last said about itself. */
  service?: Service;
}

/** One account's phone: a connection to its home, and its calls. Views read `state` and call the methods. */
export class Phone extends Observable<PhoneState> {
  readonly calls: Calls = new Calls((state) => {
    this.update(state);
    this.group.follow();
    queueMicrotask(() => this.incomingFilter.reconsider());
  });
  readonly group: Group = new Group(this.calls, () => this.update({}));
  readonly incomingFilter = new IncomingCallFilter(this.calls);
  /** How many seconds `monotonicMs` is behind the home's date, to the nearest ten. */
  clockLag = 0;
  readonly #home: Home;
  readonly #keyring: Keyring;
  readonly #documents: Documents;
  readonly #pseudonyms: Pseudonyms;
  readonly #homeConnection: HomeConnection;
  /** A change of proxy that waits for the calls to end. */
  #deferred: Partial<Preferences> | undefined;

  constructor(home: Home, keyring: Keyring, preferences: Preferences, findLink: FindLink) {
    super({ homeConnection: { status: 'connecting' }, preferences });
    this.#home = { ...home, service: () => this.#noteService(home) };
    this.#keyring = keyring;
    this.#documents = new Documents(home, keyring);
    this.#pseudonyms = new Pseudonyms(home, this.#documents);
    const receiver = {
      incomingFilter: this.incomingFilter,
      findLink,
      pskFor: pskFinder(home),
      now: () => Math.floor(monotonicMs() / 1000) + this.clockLag,
    };
    this.#homeConnection = new HomeConnection(home, {
      pseudonym: async () => {
        // A phone that is ready has keys.
        const [service] = await Promise.all([this.#home.service(), keyring.sync()]);
        return this.#pseudonyms.forRegister(this.state.preferences.mode, service);
      },
      onState: (homeConnection) => {
        if (homeConnection.status === 'down') this.#pseudonyms.discardTickets();
        this.update({ homeConnection });
      },
      visit: () => {
        const { visited } = this.state.preferences;
        return visited && visitAt(this.#home, this.#pseudonyms, visited);
      },
      onInvite: (invitation, connection) =>
        void receive(invitation, this.#dependenciesFor(connection), receiver),
      onSent: (callId, message) => this.calls.find(callId)?.dispatch({ type: 'sent', message }),
    });
    this.calls.onEnded(() => setTimeout(() => this.#deferred && this.prefer(this.#deferred), AFTER_CALL_MS));
    void this.#homeConnection.run();
  }

  /** `endToEnd` is false only if the person chose to call a phone without end-to-end encryption. */
  dial(target: Address, endToEnd: boolean): void {
    const { connection } = this.#homeConnection;
    if (!connection || !this.calls.isIdle) return;
    this.#place(new OutgoingCall(target, endToEnd, this.#dependenciesFor(connection)));
  }

  /** For a domain that does not run Sotto. The callee's name travels in the clear, so the person must choose this. */
  dialOrdinary(target: Address): void {
    const { preferences, service } = this.state;
    const [{ connection }, mode] = [this.#homeConnection, ordinaryMode(preferences.mode, service)];
    if (!connection || !mode || !this.calls.isIdle) return;
    const dependencies = {
      ...this.#dependenciesFor(connection),
      preferences: { ...preferences, mode },
      ordinary: true,
    };
    this.#place(new OutgoingCall(target, false, dependencies));
  }

  /** Holds the call in front, and dials a second. With `joins`, those present are asked to allow it once it is up. */
  consult(target: Address, role: GroupRole, joins: boolean): boolean {
    const [{ connection }, first] = [this.#homeConnection, this.calls.front];
    if (!connection || !first || !this.calls.hasRoom) return false;
    allowSound();
    const call = new OutgoingCall(target, true, this.#dependenciesFor(connection));
    this.#place(call);
    this.group.consult(first, call, role, joins);
    return true;
  }

  /** Whether the person has one call and no other, so that they can go where it asks. */
  get canTransfer(): boolean {
    return this.calls.hasRoom && this.calls.joined.length === 0;
  }

  /** The person agrees to the transfer that the call in front asks for. */
  acceptTransfer(): void {
    const [{ connection }, old] = [this.#homeConnection, this.calls.front];
    const transfer = old?.state.inCall.transfer;
    if (!connection || !old || !this.canTransfer) return;
    if (transfer?.type !== 'transfer' || transfer.by !== 'there' || transfer.status !== 'asked') return;
    const preferences = preferencesAfter(old.state, this.state.preferences);
    const next = new OutgoingCall(transfer.target, true, {
      ...this.#dependenciesFor(connection),
      preferences,
    });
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

  /** Cancels, declines or ends the call in front, whichever applies. A group ends for everyone. */
  hangUp(): void {
    this.calls.hangUp();
  }

  /** For a tab that goes away. Unlike declining, it lets the user's other devices ring on. */
  leaveCall(): void {
    for (const call of [...this.incomingFilter.unheard, ...this.calls.live]) call.end('finished');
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
    if ('visited' in change) this.#homeConnection.reroute();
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
    this.#homeConnection.wake();
  }

  /** Takes the account's calls over from another tab. */
  takeOver(): void {
    this.#homeConnection.takeOver();
  }

  unregister(): Promise<void> {
    return this.#homeConnection.unregister();
  }

  close(): void {
    this.unsubscribeAll();
    this.leaveCall();
    this.#homeConnection.close();
  }

  #place(call: OutgoingCall): void {
    stayActiveTab(this.#home.credentials, call.ended);
    this.calls.add(call);
    this.calls.swap();
    void call.place().then(() => {
      // The refusal may be of the device rather than the call; registering finds out.
      const code = call.state.failure?.code;
      if (code === 'refused' || code === 'device_revoked') this.reconnect();
    });
  }

  #dependenciesFor(connection: Connection): CallDependencies {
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
