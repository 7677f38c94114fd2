/** Holds the certificate in use, and hands each new one to those who serve it. Open connections keep the old. */
import { X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { OperatorError } from '../errors.ts';
import type { Log } from '../log.ts';
import type { Certified } from './authority.ts';

export interface Source {
  /** How long to wait before each `next`. */
  pauseMs(current: Certified): number;
  /** The certificate to use from now on, which is most often still `current`. */
  next(current: Certified, stopped: AbortSignal): Promise<Certified>;
}

export function validityOf({ cert }: Pick<Certified, 'cert'>): { from: number; to: number } {
  const { validFrom, validTo } = new X509Certificate(cert);
  return { from: Date.parse(validFrom), to: Date.parse(validTo) };
}

/** It keeps no process alive. */
export class RenewingCertificate {
  readonly #source: Source;
  readonly #log: Log;
  readonly #users = new Set<(certificate: Certified) => void>();
  readonly #stop = new AbortController();
  #current: Certified;
  #complaint: string | undefined;

  constructor(first: Certified, source: Source, log: Log) {
    this.#current = first;
    this.#source = source;
    this.#log = log;
    void this.#follow();
  }

  get current(): Certified {
    return this.#current;
  }

  /** Calls `use` now, and with each renewal. */
  serve(use: (certificate: Certified) => void): void {
    use(this.#current);
    this.#users.add(use);
  }

  readonly close = (): void => this.#stop.abort();

  async #follow(): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      try {
        await sleep(this.#source.pauseMs(this.#current), undefined, { signal, ref: false });
        const next = await this.#source.next(this.#current, signal);
        if (next.cert !== this.#current.cert && !signal.aborted) this.#replace(next);
        if (validityOf(this.#current).to < Date.now())
          throw new OperatorError("It has expired. Renew it, or set this machine's clock.");
        this.#complaint = undefined;
      } catch (error) {
        if (!signal.aborted) this.#complain(error as Error);
      }
    }
  }

  /** Until all have taken it, it is not the current one, and so it is offered again. */
  #replace(next: Certified): void {
    for (const use of this.#users) use(next);
    this.#current = next;
    this.#log.info({ expires: new Date(validityOf(next).to) }, 'The certificate is renewed');
  }

  /** Once for each cause. An operator's error names only the server's own files and names. */
  #complain(err: Error): void {
    if (err.message === this.#complaint) return;
    this.#complaint = err.message;
    const expires = new Date(validityOf(this.#current).to);
    const cause = err instanceof OperatorError ? { cause: err.message } : { err };
    this.#log.warn({ expires, ...cause }, 'The certificate is not renewed, and the old one stays in use');
  }
}
