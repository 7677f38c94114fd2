import type { DeviceCredentials } from '../../shared/api.ts';
import { DEFAULT_MODE, type Mode } from '../../shared/modes.ts';
import type { PlayoutPolicy } from './frames/protection.ts';

/** Kept on the device. In the vault, a change just before a call would show the home what was chosen. */
export interface Preferences {
  mode: Mode;
  playout: PlayoutPolicy;
  /** Whether the people one calls see one's address. */
  showName: boolean;
  /** Limits that to those whose key was verified. */
  onlyToVerified: boolean;
  /** Whether a call that no relay can carry goes direct without a question. */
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
