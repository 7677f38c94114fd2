import type { Header } from './message.ts';

export type SyntaxErrorCode =
  | 'too-large'
  | 'too-many-headers'
  | 'bad-encoding'
  | 'bad-start-line'
  | 'bad-version'
  | 'bad-header'
  | 'missing-header'
  | 'repeated-header'
  | 'bad-length';

/** Input that is not SIP. The message is the code alone, so it is safe to log. */
export class SipSyntaxError extends Error {
  override readonly name = 'SipSyntaxError';
  readonly code: SyntaxErrorCode;
  #answerable: readonly Header[] | undefined;

  constructor(code: SyntaxErrorCode) {
    super(code);
    this.code = code;
  }

  /** RFC 3261 §21.5.7, §21.5.6 and §21.4.1. */
  get status(): 513 | 505 | 400 {
    if (this.code === 'too-large') return 513;
    return this.code === 'bad-version' ? 505 : 400;
  }

  /** The readable header lines, if this was a request that can be answered. Loggers do not see them. */
  get answerable(): readonly Header[] | undefined {
    return this.#answerable;
  }

  set answerable(headers: readonly Header[]) {
    this.#answerable = headers;
  }
}
