import Srf from 'drachtio-srf';
import { canonicalName, type Header, type SipMessage } from '../edge/index.ts';
import type { Headers } from '../protocol/engine.ts';

const { SipMessage: LibraryMessage } = Srf as unknown as {
  SipMessage: { prototype: { getParsedHeader(name: string): unknown } };
};

const joined = (earlier: string | undefined, value: string) =>
  earlier === undefined ? value : `${earlier},${value}`;

/** A message that the edge has parsed or composed, as drachtio-srf reads one. Nothing is copied until it is read. */
export class SrfMessage {
  readonly method: string | undefined;
  readonly uri: string | undefined;
  readonly status: number | undefined;
  readonly reason: string | undefined;
  readonly body: string;
  readonly #lines: readonly Header[];
  #headers: Partial<Headers> | undefined;

  constructor(message: SipMessage) {
    if ('status' in message) [this.status, this.reason] = [message.status, message.reason];
    else [this.method, this.uri] = [message.method, message.uri];
    this.body = message.body.toString();
    this.#lines = message.headers;
  }

  get headers(): Partial<Headers> {
    if (this.#headers) return this.#headers;
    const headers: Partial<Headers> = {};
    for (const [written, value] of this.#lines) {
      const name = written.toLowerCase();
      headers[name] = joined(headers[name], value);
    }
    this.#headers = headers;
    return headers;
  }

  /** The library asks only for names that the edge knows. */
  get(name: string): string | undefined {
    const wanted = canonicalName(name);
    let value: string | undefined;
    for (const line of this.#lines) if (line[0] === wanted) value = joined(value, line[1]);
    return value;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  getParsedHeader(name: string): unknown {
    return LibraryMessage.prototype.getParsedHeader.call(this, name);
  }
}
