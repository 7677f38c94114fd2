import { Moon, X } from 'lucide-react';
import { useState } from 'react';
import type { Account } from '../../features/account/account.ts';
import { readBlock } from '../../features/contacts/call-screening.ts';
import { callScreening, history } from '../../features/contacts/sections.ts';
import { accountText } from '../../text/account-text.ts';
import type { Message } from '../../text/text.ts';
import { fill } from '../../text/text.ts';
import { Choice, Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAccountData } from '../common/use-account-data.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { SettingsSection } from './section.tsx';

interface SwitchProps extends Message {
  account: Account;
  type: 'doNotDisturb' | 'refuseHidden' | 'keepHistory';
  on: boolean;
}

function Switch({ account, type, on, title, detail }: SwitchProps) {
  const { attempt, notice } = useAttempt();
  return (
    <>
      <Choice
        type="checkbox"
        label={title}
        detail={detail}
        checked={on}
        onChange={() => attempt(account.data.edit({ type, on: !on }))}
      />
      {notice}
    </>
  );
}

/** Under the dialler. */
export function QuietButton({ account, on }: { account: Account; on: boolean }) {
  const { attempt, notice } = useAttempt();
  const toggle = () => attempt(account.data.edit({ type: 'doNotDisturb', on: !on }));
  return (
    <>
      <button type="button" className="button quiet aside" aria-pressed={on} onClick={toggle}>
        <Moon size={18} />
        {accountText.callScreening.doNotDisturb.title}
      </button>
      {notice}
    </>
  );
}

export function CallScreeningSettings({ account }: ScreenProps) {
  const vault = useAccountData(account);
  if (!vault) return null;
  const chosen = callScreening.of(vault);
  return (
    <SettingsSection title={accountText.callScreening.title} lead={accountText.callScreening.lead}>
      {(['doNotDisturb', 'refuseHidden'] as const).map((type) => (
        <Switch
          key={type}
          account={account}
          type={type}
          on={chosen[type]}
          {...accountText.callScreening[type]}
        />
      ))}
      <Blocked account={account} blocked={chosen.blocked} />
    </SettingsSection>
  );
}

export function HistorySettings({ account }: ScreenProps) {
  const vault = useAccountData(account);
  if (!vault) return null;
  return (
    <SettingsSection title={accountText.history.title}>
      <Switch
        account={account}
        type="keepHistory"
        on={history.of(vault).keep}
        {...accountText.history.keep}
      />
    </SettingsSection>
  );
}

function Blocked({ account, blocked }: { account: Account; blocked: string[] }) {
  const [typed, setTyped] = useState('');
  const { attempt, notice } = useAttempt();

  async function block() {
    const whom = readBlock(typed, await account.data.read(), account.domain);
    await account.data.edit({ type: 'block', whom, on: true });
    setTyped('');
  }

  return (
    <div className="stack tight part">
      <Form inline submit={accountText.contacts.block} working={accountText.contacts.block} action={block}>
        <Field
          label={accountText.callScreening.whom}
          placeholder={accountText.callScreening.placeholder}
          inputMode="email"
          autoComplete="off"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Form>
      <small>{accountText.callScreening.blockedLead}</small>
      {blocked.length > 0 && (
        <ul className="tags" aria-label={accountText.contacts.blocked}>
          {blocked.map((whom) => (
            <li key={whom}>
              {whom.startsWith('@')
                ? fill(accountText.callScreening.everyone, { domain: whom.slice(1) })
                : whom}
              <button
                type="button"
                className="button quiet icon"
                aria-label={fill(accountText.callScreening.unblock, { whom })}
                onClick={() => attempt(account.data.edit({ type: 'block', whom, on: false }))}
              >
                <X size={16} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {notice}
    </div>
  );
}
