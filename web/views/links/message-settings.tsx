import type { MessageSettings } from '../../../shared/links/api.ts';
import { KEEP_DAYS, KINDS } from '../../../shared/messages/api.ts';
import type { Inbox } from '../../features/messages/inbox.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatSize } from '../../text/text.ts';
import { Choice } from '../common/fields.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { useInbox } from '../common/use-inbox.ts';
import { Select } from './controls.tsx';

/** What guests may leave on one link. The controls show what the home has stored. */
export function MessageSettingsForm({ inbox, alias }: { inbox: Inbox; alias: string }) {
  const words = accountText.links.messages;
  const link = useInbox(inbox).links.find((one) => one.alias === alias);
  const { attempt, notice } = useAttempt();
  if (!link) return <small>{accountText.links.loading}</small>;
  const { settings } = link;
  const change = (part: Partial<MessageSettings>) => attempt(inbox.setSettings(alias, part));
  return (
    <>
      {KINDS.map((kind) => (
        <Choice
          key={kind}
          type="checkbox"
          label={words[kind].title}
          detail={words[kind].detail}
          checked={settings[kind]}
          onChange={({ target }) => change({ [kind]: target.checked })}
        />
      ))}
      <Select
        label={words.keep}
        value={settings.keepDays}
        onChange={({ target }) => change({ keepDays: Number(target.value) })}
      >
        {KEEP_DAYS.map((days) => (
          <option key={days} value={days}>
            {fill(words.days, { days })}
          </option>
        ))}
      </Select>
      <small>{fill(words.usage, { used: formatSize(link.bytes), quota: formatSize(link.quotaBytes) })}</small>
      {notice}
    </>
  );
}
