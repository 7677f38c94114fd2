/** Everything that can go wrong in a way that the person is told about. `text/en.ts` has the words. */
export type FailureCode =
  | 'insecure_page'
  | 'unsupported_browser'
  | 'storage_unavailable'
  | 'server_unreachable'
  | 'overloaded'
  | 'invitation_unknown'
  | 'password_short'
  | 'password_mismatch'
  | 'sign_in_failed'
  | 'too_many_requests'
  | 'device_revoked'
  | 'microphone_refused'
  | 'microphone_missing'
  | 'microphone_busy'
  | 'bad_address'
  | 'domain_unreachable'
  | 'document_invalid'
  | 'key_changed'
  | 'mode_not_allowed'
  | 'mode_not_offered'
  | 'refused'
  | 'unavailable'
  | 'incompatible'
  | 'no_media_path'
  | 'media_lost'
  | 'connection_lost'
  | 'unexpected';

/** Its message is the code alone, so that no name or key reaches the console with it. */
export class Failure extends Error {
  readonly code: FailureCode;

  constructor(code: FailureCode, options?: ErrorOptions) {
    super(code, options);
    this.code = code;
  }
}

/** A domain's document is signed with another key than the one pinned for it. */
export class KeyChanged extends Failure {
  readonly domain: string;
  readonly signingKey: string;

  constructor(domain: string, signingKey: string) {
    super('key_changed');
    this.domain = domain;
    this.signingKey = signingKey;
  }
}

export const failureOf = (error: unknown): Failure =>
  error instanceof Failure ? error : new Failure('unexpected', { cause: error });
