import type { Holder } from '../../shared/call-keys/certificate.ts';
import { CallKeyError } from '../../shared/call-keys/errors.ts';

/** Everything that can go wrong in a way that the person is told about. The catalogues have the words, under `failures`. */
export type FailureCode =
  | 'insecure_page'
  | 'browser_old'
  | 'ios_old'
  | 'lockdown_mode'
  | 'webrtc_off'
  | 'webassembly_off'
  | 'storage_unavailable'
  | 'cannot_keep'
  | 'locked'
  | 'lock_wrong'
  | 'lock_old_key'
  | 'passkey_failed'
  | 'passkey_unfit'
  | 'server_unreachable'
  | 'overloaded'
  | 'invitation_unknown'
  | 'password_short'
  | 'password_long'
  | 'password_guessable'
  | 'renewal_unfinished'
  | 'other_release'
  | 'password_mismatch'
  | 'password_wrong'
  | 'password_unconfirmed'
  | 'recovery_failed'
  | 'recovery_unconfirmed'
  | 'account_disabled'
  | 'block_ambiguous'
  | 'bad_contact_link'
  | 'sign_in_failed'
  | 'too_many_requests'
  | 'device_revoked'
  | 'microphone_refused'
  | 'microphone_missing'
  | 'microphone_busy'
  | 'microphone_unplugged'
  | 'camera_refused'
  | 'camera_missing'
  | 'camera_busy'
  | 'screen_failed'
  | 'video_failed'
  | 'bad_address'
  | 'own_address'
  | 'domain_unreachable'
  | 'clocks_differ'
  | 'document_invalid'
  | 'key_changed'
  | 'contact_key_changed'
  | 'contact_unproven'
  | 'certificate_invalid'
  | 'layer_missing'
  | 'tampered'
  | 'keys_lost'
  | 'vault_unreadable'
  | 'vault_full'
  | 'link_unknown'
  | 'line_conflict'
  | 'last_owner'
  | 'line_stale'
  | 'bad_join_code'
  | 'join_code_unknown'
  | 'bad_fallback'
  | 'bar_outdated'
  | 'limit_reached'
  | 'short_name_taken'
  | 'short_names_used'
  | 'not_publisher'
  | 'logo_unreadable'
  | 'messages_off'
  | 'message_unknown'
  | 'outdated'
  | 'no_room'
  | 'no_room_for_files'
  | 'board_full'
  | 'file_unreadable'
  | 'files_too_large'
  | 'mailbox_waiting'
  | 'mode_not_allowed'
  | 'mode_not_offered'
  | 'refused'
  | 'visit_unreachable'
  | 'visit_refused'
  | 'visit_incomplete'
  | 'unavailable'
  | 'incompatible'
  | 'relay_none'
  | 'relay_silent'
  | 'relay_failed'
  | 'network_changed'
  | 'no_media_path'
  | 'media_lost'
  | 'connection_lost'
  | 'push_refused'
  | 'push_unavailable'
  | 'push_not_allowed'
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
export class DomainKeyChanged extends Failure {
  readonly domain: string;
  readonly signingKey: string;

  constructor(domain: string, signingKey: string) {
    super('key_changed');
    this.domain = domain;
    this.signingKey = signingKey;
  }
}

/** A person's home now vouches for other keys than the ones pinned for them. */
export class ContactKeyChanged extends Failure {
  readonly holder: Holder;

  constructor(holder: Holder) {
    super('contact_key_changed');
    this.holder = holder;
  }
}

export type KeyChanged = DomainKeyChanged | ContactKeyChanged;

const REFUSED_BY_LAYER: Record<CallKeyError['code'], FailureCode> = {
  bad_certificate: 'certificate_invalid',
  bad_lookup: 'certificate_invalid',
  bad_hello: 'tampered',
  bad_answer: 'tampered',
  bad_description: 'tampered',
  bad_message: 'tampered',
  bad_vault: 'vault_unreadable',
  vault_full: 'vault_full',
};

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure(error instanceof CallKeyError ? REFUSED_BY_LAYER[error.code] : 'unexpected', {
    cause: error,
  });
}
