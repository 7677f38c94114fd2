import { QrCode as QrIcon } from 'lucide-react';
import { useId, useState } from 'react';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { Account } from '../../features/account/account.ts';
import type { LinkView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatDate } from '../../text/text.ts';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Adder, Confirm, Select } from './controls.tsx';
import { PauseButton, pausedText } from './pause-link.tsx';
import { Share } from './share.tsx';

const DAY = 86_400;
const LIFETIMES = { never: 0, hour: 3600, day: DAY, week: 7 * DAY, month: 30 * DAY, year: 365 * DAY };

/** For a text that must not be blank. */
export const NAME = {
  required: true,
  pattern: '.*\\S.*',
  maxLength: LINK_LIMITS.textLength,
  autoComplete: 'off',
};

export function GreetingField({ value }: { value?: string }) {
  return (
    <Field
      name="greeting"
      defaultValue={value}
      label={accountText.links.link.greeting}
      hint={accountText.links.link.greetingHint}
      maxLength={LINK_LIMITS.textLength}
      autoComplete="off"
    />
  );
}

interface Props {
  account: Account;
  list: LinkView[];
  /** The id of the line that they belong to. */
  line?: string;
  /** Others can only share and pause. */
  owns: boolean;
}

export function LinkList({ account, list, line, owns }: Props) {
  const data = account.links;
  const [shared, setShared] = useState<string>();

  async function add(field: (name: string) => string) {
    const [label, seconds] = [field('label').trim(), Number(field('seconds')) || undefined];
    setShared(
      await (line
        ? data.addLineLink(line, label, seconds)
        : data.addLink(label, field('greeting').trim(), seconds)),
    );
  }

  return (
    <>
      {list.length > 0 && (
        <ul className="entries">
          {list.map((link) => (
            <LinkRow
              key={link.alias}
              {...{ account, link, line, owns }}
              shared={link.alias === shared}
              onShare={() => setShared(link.alias === shared ? undefined : link.alias)}
            />
          ))}
        </ul>
      )}
      {owns && (
        <Adder label={accountText.links.link.add}>
          {(close) => (
            <Form
              submit={accountText.links.link.submit}
              working={accountText.links.working}
              action={(field) => add(field).then(close)}
            >
              <Field
                name="label"
                label={accountText.links.link.label}
                hint={line ? accountText.links.link.lineLabelHint : accountText.links.link.labelHint}
                {...NAME}
              />
              {!line && <GreetingField />}
              <Select name="seconds" label={accountText.links.link.lifetime}>
                {Object.entries(LIFETIMES).map(([name, seconds]) => (
                  <option key={seconds} value={seconds}>
                    {accountText.links.link.lifetimes[name as keyof typeof LIFETIMES]}
                  </option>
                ))}
              </Select>
            </Form>
          )}
        </Adder>
      )}
    </>
  );
}

interface RowProps extends Omit<Props, 'list'> {
  link: LinkView;
  shared: boolean;
  onShare(): void;
}

function LinkRow({ account, link, line, owns, shared, onShare }: RowProps) {
  const data = account.links;
  const { stored } = link;
  const id = useId();
  return (
    <li aria-labelledby={id} className={stored ? undefined : 'buttons'}>
      <p>
        <strong id={id}>{link.label}</strong>{' '}
        <small data-warns={!stored || stored.paused}>{stateOf(link)}</small>
      </p>
      <div className="buttons">
        {stored && (
          <>
            <button type="button" className="button" aria-expanded={shared} onClick={onShare}>
              <QrIcon size={18} />
              {accountText.links.link.share}
            </button>
            <PauseButton data={data} link={stored} label={accountText.links.link.pause} />
          </>
        )}
        {owns && stored && (
          <Confirm
            label={accountText.links.link.revoke}
            question={accountText.links.link.revoking}
            yes={accountText.links.link.revoked}
            act={() => data.revoke(link, line)}
          />
        )}
        {owns && !stored && (
          <Confirm
            label={accountText.links.link.forget}
            question={accountText.links.link.forgetting}
            yes={accountText.links.link.forgotten}
            act={() => data.revoke(link, line)}
          />
        )}
      </div>
      {stored && shared && <Share account={account} link={link} owns={owns} />}
    </li>
  );
}

function stateOf({ stored }: LinkView): string {
  if (!stored) return accountText.links.link.over;
  if (stored.paused) return pausedText(stored);
  return stored.expires
    ? fill(accountText.links.link.until, {
        time: formatDate(stored.expires * 1000, { dateStyle: 'medium', timeStyle: 'short' }),
      })
    : accountText.links.link.lasting;
}
