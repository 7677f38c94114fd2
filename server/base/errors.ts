import type { ApiErrorCode } from '../../shared/api/home.ts';

/** Something that the operator can mend. Its message is one line that names the cause and the remedy. */
export class OperatorError extends Error {}

/** One that must not be tried again until it is mended. The command's status tells a supervisor so. */
export class LastingError extends OperatorError {
  /** `EX_CONFIG` of sysexits.h. */
  readonly exitCode = 78;
}

/** A bounded memory is full. The request is refused, because forgetting early would admit replays. */
export class OverloadError extends Error {}

/**
 * A store is down, hangs or is full, which passes: the request is refused, and may be repeated. The message is
 * for the operator, and holds nothing of the request.
 */
export class StoreError extends OverloadError {
  override readonly name = 'StoreError';
  readonly code:
    | 'postgres_unavailable'
    | 'redis_unavailable'
    | 'disk_full'
    | 'disk_failed'
    | 'database_busy'
    | 'database_damaged';

  constructor(code: StoreError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

/** A request to the API is refused. The HTTP layer has the status and the words for each code. */
export class HttpError extends Error {
  readonly code: ApiErrorCode;

  constructor(code: ApiErrorCode) {
    super(code);
    this.code = code;
  }
}
