import type { Account } from '../../features/account/account.ts';
import type { PhoneState } from '../../phone/phone.ts';

/** What a screen, or a section of the settings, is given. */
export interface ScreenProps {
  account: Account;
  state: PhoneState;
  /** A call has taken the screen. */
  covered: boolean;
  toPhone(): void;
}
