import { LogOut } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { recovery } from '../../../shared/vault/recovery.ts';
import type { Account } from '../../features/account/account.ts';
import { changePassword, deleteAccount, makeRecoveryCode } from '../../features/account/security.ts';
import { accountText } from '../../text/account-text.ts';
import type { Message } from '../../text/text.ts';
import { fill } from '../../text/text.ts';
import { useOpener } from '../common/disclosure.tsx';
import { Form } from '../common/form.tsx';
import { NewPasswordFields, newPasswordOf } from '../common/new-password.tsx';
import { Notice } from '../common/notice.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAccountData } from '../common/use-account-data.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { CurrentPassword } from './current-password.tsx';
import { Devices } from './devices.tsx';
import { CodeToKeep, useRecoveryCode } from './recovery-code.tsx';
import { SettingsSection } from './section.tsx';

export function AccountSettings({ account }: ScreenProps) {
  const [leaving, setLeaving] = useState(false);
  const [refused, setRefused] = useState(false);
  const { attempt, notice } = useAttempt();
  useAccountData(account);

  async function signOut(anyway: boolean) {
    setLeaving(true);
    if (await account.signOut({ anyway })) return;
    setLeaving(false);
    setRefused(true);
  }

  return (
    <SettingsSection title={accountText.settings.account}>
      <div className="row">
        <p>
          <strong>{account.address}</strong> <small>{accountText.settings.signOutLead}</small>
        </p>
        <button type="button" className="button" disabled={leaving} onClick={() => attempt(signOut(false))}>
          <LogOut size={18} />
          {accountText.settings.signOut}
        </button>
      </div>
      {refused && account.data.unsaved.length > 0 && (
        <Notice warning {...accountText.account.unsaved.leaving}>
          <button type="button" className="button" disabled={leaving} onClick={() => attempt(signOut(true))}>
            {accountText.account.unsaved.anyway}
          </button>
        </Notice>
      )}
      {notice}
      <Task {...accountText.account.devices}>{() => <Devices account={account} />}</Task>
      <RecoveryCode account={account} />
      <Password account={account} callText={!account.phone.calls.isIdle} />
      <Task {...accountText.account.deletion}>
        {() => (
          <Form
            danger
            submit={accountText.account.deletion.submit}
            working={accountText.account.working}
            action={(field) => deleteAccount(account, field('current'))}
          >
            <Notice warning {...fill(accountText.account.deletion.warning, { address: account.address })} />
            <CurrentPassword />
          </Form>
        )}
      </Task>
    </SettingsSection>
  );
}

interface TaskProps extends Message {
  open: string;
  /** It is open, and its button does not close it. */
  pinned?: boolean;
  children(close: () => void): ReactNode;
}

function Task({ title, detail, open, pinned, children }: TaskProps) {
  const { isOpen, close, button } = useOpener();
  return (
    <div className="part">
      <div className="row">
        <p>
          <strong>{title}</strong> <small>{detail}</small>
        </p>
        <button type="button" className="button" {...button} aria-disabled={pinned}>
          {isOpen && !pinned ? accountText.account.close : open}
        </button>
      </div>
      {(isOpen || pinned) && children(close)}
    </div>
  );
}

/** The account is opened anew under the new password, which would end a call. */
function Password({ account, callText }: { account: Account; callText: boolean }) {
  const [changed, setChanged] = useState(false);
  async function change(field: (name: string) => string) {
    await changePassword(account, field('current'), await newPasswordOf(field, account.address));
    setChanged(true);
  }
  return (
    <>
      <Task {...accountText.account.password}>
        {(close) =>
          callText ? (
            <p className="muted">{accountText.account.password.callText}</p>
          ) : (
            <Form
              submit={accountText.account.password.submit}
              working={accountText.account.working}
              action={(field) => change(field).then(close)}
            >
              <CurrentPassword />
              <NewPasswordFields label={accountText.account.password.next} />
            </Form>
          )
        }
      </Task>
      {changed && <Notice {...accountText.account.password.done} onDismiss={() => setChanged(false)} />}
    </>
  );
}

function RecoveryCode({ account }: { account: Account }) {
  const vault = useAccountData(account);
  const [code] = useRecoveryCode();
  const detail =
    vault && recovery.of(vault).publicKey
      ? accountText.account.recovery.some
      : accountText.account.recovery.none;
  return (
    <Task {...accountText.account.recovery} detail={detail} pinned={code !== undefined}>
      {(close) =>
        code ? (
          <CodeToKeep onKept={close} />
        ) : (
          <Form
            submit={accountText.account.recovery.submit}
            working={accountText.account.working}
            action={(field) => makeRecoveryCode(account, field('current'))}
          >
            <CurrentPassword />
          </Form>
        )
      }
    </Task>
  );
}
