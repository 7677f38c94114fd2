import { LockKeyhole } from 'lucide-react';
import { createContext, useContext, useEffect, useState, useSyncExternalStore } from 'react';
import { LOCK_LIMITS } from '../../../shared/base/limits.ts';
import { supportsPasskeys } from '../../features/account/lock-keys.ts';
import { checkNewPassword } from '../../features/account/password.ts';
import { accountWithOldKey, isInCall, type ScreenLock } from '../../features/account/screen-lock.ts';
import { isBorrowed } from '../../features/vault/borrowed.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { useOpener } from '../common/disclosure.tsx';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { NOT_TO_SAVE, SavedAs } from '../common/saved-as.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { Select } from '../links/controls.tsx';
import { SettingsSection } from './section.tsx';

const MINUTES = [LOCK_LIMITS.leastMinutes, 5, LOCK_LIMITS.defaultMinutes, 60, LOCK_LIMITS.mostMinutes];

export const BrowserLock = createContext<ScreenLock | undefined>(undefined);

function useLock() {
  const screenLock = useContext(BrowserLock) as ScreenLock;
  return [screenLock, useSyncExternalStore(screenLock.subscribe, () => screenLock.state.lock)] as const;
}

/** Nothing, unless the browser has a lock. */
export function LockNow({ account }: Pick<ScreenProps, 'account'>) {
  const [screenLock, lock] = useLock();
  if (!lock || isBorrowed()) return null;
  return (
    <button
      type="button"
      className="button"
      disabled={isInCall(account.phone)}
      onClick={() => screenLock.lockNow()}
    >
      <LockKeyhole size={18} />
      {accountText.lock.now}
    </button>
  );
}

export function LockSettings({ account }: ScreenProps) {
  const [screenLock, lock] = useLock();
  const { attempt, notice } = useAttempt();
  const words = accountText.lock;
  if (isBorrowed()) {
    return (
      <SettingsSection title={words.borrowed.title} lead={words.borrowed.choice.detail}>
        <small>{words.borrowed.remains}</small>
      </SettingsSection>
    );
  }
  if (!lock) return <NewLock account={account} screenLock={screenLock} />;
  return (
    <SettingsSection title={words.title} lead={words.on}>
      <div className="part">
        <Select
          label={words.after}
          value={lock.minutes}
          onChange={({ target }) => attempt(screenLock.setMinutes(Number(target.value)))}
        >
          {MINUTES.map((count) => (
            <option key={count} value={count}>
              {count < 60 ? fill(words.minutes, { count }) : fill(words.hours, { count: count / 60 })}
            </option>
          ))}
        </Select>
        <div className="row">
          <LockNow account={account} />
          <button type="button" className="button" onClick={() => attempt(screenLock.remove())}>
            {words.remove}
          </button>
        </div>
      </div>
      {notice}
    </SettingsSection>
  );
}

function NewLock({ account, screenLock }: Pick<ScreenProps, 'account'> & { screenLock: ScreenLock }) {
  const words = accountText.lock;
  const { attempt, notice } = useAttempt();
  const form = useOpener();
  const [outdated, setOutdated] = useState<string>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: an account that is opened anew may have a new key
  useEffect(() => void accountWithOldKey().then(setOutdated, () => {}), [account]);

  async function lockByPassword(field: (name: string) => string) {
    await checkNewPassword(field('lock'), field('repeated'));
    await screenLock.set(field('lock'));
  }

  return (
    <SettingsSection title={words.title} lead={words.off}>
      {outdated ? (
        <p>{fill(words.outdated, { address: outdated })}</p>
      ) : (
        <div className="part">
          <div className="row">
            {supportsPasskeys() && (
              <button type="button" className="button" onClick={() => attempt(screenLock.set())}>
                {words.byPasskey}
              </button>
            )}
            <button type="button" className="button" {...form.button}>
              {form.isOpen ? accountText.account.cancel : words.byPassword}
            </button>
          </div>
          {notice}
          {form.isOpen && (
            <Form submit={words.submit} working={accountText.account.working} action={lockByPassword}>
              <SavedAs name="Sotto lock" />
              <Field label={words.password} hint={words.hint} name="lock" {...NOT_TO_SAVE} autoFocus />
              <Field label={words.repeat} name="repeated" {...NOT_TO_SAVE} />
            </Form>
          )}
        </div>
      )}
    </SettingsSection>
  );
}
