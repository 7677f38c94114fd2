import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { DEFAULT_MODE, type Mode } from '../../../shared/sealed-id/modes.ts';
import type { PlayoutPolicy } from '../frames/protection.ts';

/** `playout`, `lowData` and `visited` are kept on the device. The others are in the vault, and follow the account. */
export interface Preferences {
  mode: Mode;
  playout: PlayoutPolicy;
  /** Whether calls use less data. Without a choice, they do on a slow or metered connection. */
  lowData?: boolean | undefined;
  /** Whether the people one calls see one's address. */
  showName: boolean;
  /** Limits that to those whose key was verified. */
  onlyToVerified: boolean;
  /** Whether a direct call is offered when the domain has a relay that fails. The person is still asked. */
  allowDirect: boolean;
  /** Credentials at the domain whose proxy the line goes through. */
  visited?: DeviceCredentials | undefined;
}

export const DEFAULT_PREFERENCES: Preferences = {
  mode: DEFAULT_MODE,
  playout: 'boat',
  showName: false,
  onlyToVerified: false,
  allowDirect: false,
};
