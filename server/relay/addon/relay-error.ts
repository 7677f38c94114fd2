export type RelayErrorCode = 'relay_unavailable' | 'relay_config' | 'relay_listen' | 'relay_closed';

export class RelayError extends Error {
  readonly code: RelayErrorCode;

  constructor(code: RelayErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
