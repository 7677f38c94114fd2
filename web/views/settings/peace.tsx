import { Moon, X } from 'lucide-react';
import { useState } from 'react';
import type { Account } from '../../account/account.ts';
import { readBlock } from '../../contacts/peace.ts';
import { history, peace } from '../../contacts/sections.ts';
import { text } from '../../text/en.ts';
import type { Message } from '../../text/message.ts';
import { Choice, Field, Form } from '../form.tsx';
import type { ScreenProps } from '../screens.ts';
import { useAttempt } from '../use-attempt.tsx';
import { useBook } from '../use-book.ts';
import { SettingsSection } from './section.tsx';

const words = text.peace;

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
        onChange={() => attempt(account.book.edit({ type, on: !on }))}
      />
      {notice}
    </>
  );
}

/** Under the dialler. */
export function QuietButton({ account, on }: { account: Account; on: boolean }) {
  const { attempt, notice } = useAttempt();
  const toggle = () => attempt(account.book.edit({ type: 'doNotDisturb', on: !on }));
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

export function PeaceSettings({ account }: ScreenProps) {
  const vault = useBook(account);
  if (!vault) return null;
  const chosen = peace.of(vault);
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
  const vault = useBook(account);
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
    const whom = readBlock(typed, await account.book.read(), account.domain);
    await account.book.edit({ type: 'block', whom, on: true });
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
                onClick={() => attempt(account.book.edit({ type: 'block', whom, on: false }))}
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
