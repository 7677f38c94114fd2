import { type Invitation, URI, UserAgent, Web } from 'sip.js';
import type { Address } from '../../../shared/address.ts';
import type { DeviceCredentials } from '../../../shared/api.ts';
import { Failure } from '../../failure.ts';
import type { Home } from '../home.ts';
import { abortable } from '../waiting.ts';
import { descriptionHandlerOf } from './description-handler.ts';
import { secureSipRandomness } from './random.ts';

/** What every Sotto client says of itself, so that none of it tells two users apart. */
const ANONYMOUS = {
  uri: new URI('sip', 'sotto', 'sotto.invalid'),
  contactName: 'sotto',
  viaHost: 'sotto.invalid',
  userAgentString: 'Sotto',
  sipjsId: '',
};

const KEEP_ALIVE_SECONDS = 30;
/** Longer than the home lets a call ring, so that it is the home that says "no answer". */
const RING_SECONDS = 180;

export const uriOf = ({ user, domain }: Address): URI => new URI('sip', user, domain);

export interface ConnectionEvents {
  onInvite(invitation: Invitation, connection: Connection): void;
  onSent(callId: string | undefined, message: string): void;
}

/** One WebSocket and its user agent. Bindings and dialogs belong to a connection, so it is never reopened. */
export class Connection {
  readonly agent: UserAgent;
  readonly credentials: DeviceCredentials;
  readonly #closed = new AbortController();

  constructor(home: Home, events: ConnectionEvents) {
    secureSipRandomness();
    this.credentials = home.credentials;
    this.agent = new UserAgent({
      ...ANONYMOUS,
      logBuiltinEnabled: false,
      logConfiguration: false,
      gracefulShutdown: false,
      noAnswerTimeout: RING_SECONDS,
      sendInitialProvisionalResponse: false,
      sessionDescriptionHandlerFactory: descriptionHandlerOf,
      transportConstructor: recordingTransport(events.onSent),
      transportOptions: { server: home.socketUrl, traceSip: false, keepAliveInterval: KEEP_ALIVE_SECONDS },
      delegate: {
        onInvite: (invitation) => events.onInvite(invitation, this),
        onMessage: (message) => void message.reject({ statusCode: 405 }),
        // The transport may not be stopped from inside its own change of state.
        onDisconnect: () => queueMicrotask(() => this.close()),
      },
    });
    // Challenges are answered in `digest.ts`: SIP.js knows neither SHA-256 nor pseudonyms.
    this.agent.userAgentCore.configuration.authenticationFactory = () => undefined;
  }

  /** Aborts, with a `Failure`, when the connection closes for any reason. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  async open(): Promise<void> {
    await abortable(
      this.agent.start().catch(() => this.close()),
      this.closed,
    );
  }

  close(): void {
    if (this.closed.aborted) return;
    this.#closed.abort(new Failure('server_unreachable'));
    void this.agent.stop();
  }
}

function recordingTransport(onSent: ConnectionEvents['onSent']) {
  return class extends Web.Transport {
    override async send(message: string): Promise<void> {
      await super.send(message);
      onSent(/^Call-ID: (.*)$/m.exec(message)?.[1], message);
    }
  };
}
