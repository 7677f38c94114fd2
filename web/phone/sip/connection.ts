import { type Invitation, URI, UserAgent } from 'sip.js';
import type { Address } from '../../../shared/base/address.ts';
import { ACCOUNT_EVENT, INBOX_HEADER, REVISION_HEADER } from '../../../shared/sip/account-watch.ts';
import type { Home } from '../home/home.ts';
import type { Visit } from '../home/visit.ts';
import { descriptionHandlerOf } from './description-handler.ts';
import type { Realms } from './digest.ts';
import { secureSipRandomness } from './random.ts';
import { ReconnectingSocket } from './reconnecting-socket.ts';
import { settleRequests, transportOver } from './transport.ts';

/** What every Sotto client says of itself, so that none of it tells two users apart. */
const ANONYMOUS = {
  uri: new URI('sip', 'sotto', 'sotto.invalid'),
  contactName: 'sotto',
  viaHost: 'sotto.invalid',
  userAgentString: 'Sotto',
  sipjsId: '',
};

/** Longer than the home lets a call ring, so that it is the home that says "no answer". */
const RING_SECONDS = 180;

export const uriOf = ({ user, domain }: Address): URI => new URI('sip', user, domain);

export interface ConnectionEvents {
  onInvite(invitation: Invitation, connection: Connection): void;
  onSent(callId: string | undefined, message: string): void;
  /** The proxy that the person roams through just now. */
  visit?(): Visit | undefined;
}

/** A user agent, and its way to the server. Dialogs outlive a socket; a binding or an unanswered request does not. */
export class Connection {
  readonly agent: UserAgent;
  readonly #home: Home;
  readonly #events: ConnectionEvents;
  readonly #socket: ReconnectingSocket;
  #reopened = new AbortController();

  constructor(home: Home, events: ConnectionEvents) {
    secureSipRandomness();
    this.#home = home;
    this.#events = events;
    this.#socket = new ReconnectingSocket(home.socketUrl, {
      onMessage: (message) => this.agent.transport.onMessage?.(message),
      visit: () => events.visit?.(),
      onOpen: () => {
        settleRequests(this.agent);
        this.#reopened.abort();
        this.#reopened = new AbortController();
      },
    });
    this.agent = new UserAgent({
      ...ANONYMOUS,
      logBuiltinEnabled: false,
      logConfiguration: false,
      gracefulShutdown: false,
      noAnswerTimeout: RING_SECONDS,
      sendInitialProvisionalResponse: false,
      sessionDescriptionHandlerFactory: descriptionHandlerOf,
      transportConstructor: transportOver(home.socketUrl, (message) => {
        if (this.#socket.send(message)) events.onSent(/^Call-ID: (.*)$/m.exec(message)?.[1], message);
      }),
      delegate: {
        onInvite: (invitation) => events.onInvite(invitation, this),
        onMessage: (message) => void message.reject({ statusCode: 405 }),
        onNotify: (notification) => {
          const { request } = notification;
          if (!home.onChanged || request.getHeader('Event') !== ACCOUNT_EVENT)
            return void notification.reject({ statusCode: 481 });
          void notification.accept();
          home.onChanged(request.getHeader(REVISION_HEADER), request.getHeader(INBOX_HEADER));
        },
      },
    });
    // Challenges are answered in `digest.ts`: SIP.js knows neither SHA-256 nor pseudonyms.
    this.agent.userAgentCore.configuration.authenticationFactory = () => undefined;
    void this.agent.start();
  }

  get credentials(): Realms {
    return { ...this.#home.credentials, visit: this.#events.visit?.() };
  }

  /** Aborts, with a `Failure`, when the present socket closes. It has aborted if there is none. */
  get closed(): AbortSignal {
    return this.#socket.closed;
  }

  /** Aborts when the next socket opens, whoever asked for it. */
  get reopened(): AbortSignal {
    return this.#reopened.signal;
  }

  /** Resolves once no HTTP request can meet a connection that died with the last socket. */
  get drained(): Promise<void> {
    return this.#socket.drained;
  }

  /** Opens a socket unless one is open. */
  open(patienceMs?: number): Promise<void> {
    return this.#socket.open(patienceMs);
  }

  /** Resolves once the socket has shown that it is alive, has been replaced, or is closed. */
  check(inHurry?: boolean): Promise<void> {
    return this.#socket.check(inHurry);
  }

  /** For a socket that leads the wrong way now. */
  drop(): void {
    this.#socket.drop();
  }

  /** For good. */
  close(): void {
    this.#socket.close();
    void this.agent.stop();
  }
}
