import { OperatorError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { adapt } from '../drachtio-server/adapter.ts';
import { Bridge } from '../drachtio-server/bridge.ts';
import type { Dial, Edge } from '../edge/index.ts';
import type { Engine, Request } from '../protocol/engine.ts';
import { SrfClient } from './srf-client.ts';

export interface EngineAddress {
  host: string;
  port: number;
  secret: string;
  /** The TCP side of the proxy that stands in front of a drachtio-server. */
  filter?: { host: string; port: number } | undefined;
}

/** The application's connection to its SIP engine, which is the embedded edge or a drachtio-server. */
export class EngineConnection {
  readonly engine: Engine;
  /** Carries browsers' WebSockets to a drachtio-server. The embedded edge takes them itself. */
  readonly bridge: Bridge;
  readonly #client = new SrfClient();
  #listeners: string[] = [];
  #filter: EngineAddress['filter'];
  connected = false;

  /** Only a drachtio-server needs `dial`, because it cannot ask where it may connect. */
  constructor(log: Log, dial?: Dial) {
    const { engine } = this.#client;
    this.bridge = new Bridge((err) => log.error({ err }, "A browser's message could not be passed on"));
    this.engine = dial ? adapt(engine, this.bridge, dial, () => this.#filter) : engine;
  }

  /** To the embedded edge. The application's handlers must be in place first. */
  attach(edge: Edge): void {
    this.#client.attach(edge);
    this.connected = true;
  }

  /** To a drachtio-server. The application's handlers must be in place first. */
  open(address: EngineAddress, log: Log, onLost: () => void): Promise<void> {
    /** Why an engine that was connected is now away. Each reason is logged once. */
    let outage: string | undefined;
    function report(reason: string): void {
      if (reason !== outage) log.error(reason);
      outage = reason;
    }

    this.#filter = address.filter;
    return new Promise((resolve, reject) => {
      const fail = (remedy: string) =>
        reject(new OperatorError(`The SIP engine at ${address.host}:${address.port} ${remedy}`));
      this.#client.connect(address, {
        onConnect: (listeners, local) => {
          this.#listeners = listeners.split(',');
          this.bridge.listener = /(?:^|,)ws\/([^,]+)/.exec(local || listeners)?.[1];
          if (!this.bridge.listener)
            log.warn('The SIP engine has no WS listener, so browsers cannot connect');
          if (outage) log.info('The connection to the SIP engine is back');
          outage = undefined;
          this.connected = true;
          resolve();
        },
        onRefused() {
          if (outage) report('The SIP engine refuses the secret');
          fail('refused the secret. Set SOTTO_DRACHTIO_SECRET to the one in its configuration.');
        },
        onUnreachable: () => fail('does not answer. Start it, or leave --drachtio out.'),
        onClose: () => {
          if (!this.connected) return;
          this.connected = false;
          report('The connection to the SIP engine was lost');
          onLost();
        },
      });
    });
  }

  /** drachtio-server reports WebSocket as `tcp`. Only the port that a request came to tells the two apart. */
  transportOf({ protocol, receivedOn = '' }: Request): string {
    if (protocol !== 'tcp') return protocol;
    const port = receivedOn.slice(receivedOn.lastIndexOf(':'));
    const listener = this.#listeners.find((entry) => entry.endsWith(port) && !entry.startsWith('udp/'));
    return listener?.split('/')[0] ?? protocol;
  }

  close(): void {
    this.connected = false;
    this.#client.close();
  }
}
