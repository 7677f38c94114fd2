import { VISIT_WORKER } from '../../../shared/api/client.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import type { Visit } from '../home/visit.ts';

/** A BYE that was just sent may not have left the worker yet. */
const LINGER_MS = 500;

/**
 * As much of a WebSocket as the line uses. A worker holds the real one, because the page's own content
 * security policy lets it connect to its home alone.
 */
export class VisitedSocket extends EventTarget {
  /** Why it closed, once it has. */
  failure = new Failure('visit_unreachable');
  #worker: Worker | undefined;
  #closed = false;

  constructor(visit: Pick<Visit, 'pass'>) {
    super();
    visit
      .pass()
      .then((pass) => this.#start(pass))
      .catch((error) => {
        this.failure = failureOf(error);
        this.close();
      });
  }

  send(message: string): void {
    this.#worker?.postMessage(message);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    setTimeout(() => this.#worker?.terminate(), LINGER_MS);
    this.dispatchEvent(new Event('close'));
  }

  #start(pass: string): void {
    if (this.#closed) return;
    this.#worker = new Worker(VISIT_WORKER);
    this.#worker.postMessage(pass);
    this.#worker.onerror = () => this.close();
    this.#worker.onmessage = ({ data }: MessageEvent<string | boolean>) => {
      if (data === false) this.close();
      else if (!this.#closed)
        this.dispatchEvent(new MessageEvent(data === true ? 'open' : 'message', { data }));
    };
  }
}
