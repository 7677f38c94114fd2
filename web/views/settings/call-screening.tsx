import { Moon, X } from 'lucide-react';
import { useState } from 'react';
import type { Account } from '../../features/account/account.ts';
import { readBlock } from '../../features/contacts/call-screening.ts';
import { callScreening, history } from '../../features/contacts/sections.ts';
import { text } from '../../text/en.ts';
import type { Message } from '../../text/message.ts';
import { Choice, Field, Form } from '../common/form.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAccountData } from '../common/use-account-data.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { SettingsSection } from './section.tsx';

const words = text.callScreening;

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
        {words.doNotDisturb.title}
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
    <SettingsSection title={words.title} lead={words.lead}>
      {(['doNotDisturb', 'refuseHidden'] as const).map((type) => (
        <Switch key={type} account={account} type={type} on={chosen[type]} {...words[type]} />
      ))}
      <Blocked account={account} blocked={chosen.blocked} />
    </SettingsSection>
  );
}

export function HistorySettings({ account }: ScreenProps) {
  const vault = useAccountData(account);
  if (!vault) return null;
  return (
    <SettingsSection title={text.history.title}>
      <Switch account={account} type="keepHistory" on={history.of(vault).keep} {...text.history.keep} />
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
      <Form inline submit={text.contacts.block} working={text.contacts.block} action={block}>
        <Field
          label={words.whom}
          placeholder={words.placeholder}
          inputMode="email"
          autoComplete="off"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Form>
      <small>{words.blockedLead}</small>
      {blocked.length > 0 && (
        <ul className="tags" aria-label={text.contacts.blocked}>
          {blocked.map((whom) => (
            <li key={whom}>
              {whom.startsWith('@') ? words.everyone(whom.slice(1)) : whom}
              <button
                type="button"
                className="button quiet icon"
                aria-label={words.unblock(whom)}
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
