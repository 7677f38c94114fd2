import { useState } from 'react';
import type { Shift } from '../../../shared/links/api.ts';
import type { Account } from '../../features/account/account.ts';
import type { LineView } from '../../features/links/overview.ts';
import { lacksCover } from '../../features/links/shifts.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { formatDuration } from '../common/duration.ts';
import { SaveButton } from '../common/failure-notice.tsx';
import { Choice } from '../common/fields.tsx';
import { Notice } from '../common/notice.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { Card, Select } from './controls.tsx';
import { formatSoon, Periods } from './periods.tsx';
import { useJoinedLines } from './use-lines.ts';

const DUTY_HOURS = [1, 2, 4, 8, 12, 24, 168];

interface Props {
  account: Account;
  view: LineView;
  shift: Shift | undefined;
}

/** A member's lines, on their first screen. */
export function ShiftCards({ account }: { account: Account }) {
  return useJoinedLines(account).map(({ view, shift }) => (
    <Card key={view.line.id} title={view.line.roster.name}>
      {view.stale && <Notice warning {...accountText.links.line.stale} />}
      {shift && <Waits shift={shift} />}
      <Duty {...{ account, view, shift }} />
      {shift && <Colleagues {...{ account, view, shift }} />}
    </Card>
  ));
}

function Waits({ shift: { isOpen, waits } }: { shift: Shift }) {
  const words = accountText.links.shift;
  const longest = formatDuration((waits[0] ?? 0) * 1000);
  return (
    <p data-warns={waits.length > 0}>
      {!isOpen && `${words.closed} `}
      {fill(words.waiting, { count: waits.length, longest })}
    </p>
  );
}

export function Duty({ account, view, shift }: Props) {
  const words = accountText.links.line;
  const { attempt, notice } = useAttempt();
  const own = shift?.onDuty.find(({ user }) => user === account.links.self.user);
  const count = shift?.onDuty.filter(({ canBeRung }) => canBeRung).length;
  return (
    <>
      <Choice
        type="checkbox"
        label={words.duty}
        detail={count === undefined ? '' : fill(words.dutyHint, { count })}
        checked={view.stored.standing === 'on_duty'}
        onChange={({ target }) => attempt(account.shifts.setDuty(view, target.checked))}
      />
      {own && (
        <Select
          label={accountText.links.shift.ends}
          value=""
          onChange={({ target }) => attempt(account.shifts.setDuty(view, true, Number(target.value)))}
        >
          <option value="">{formatSoon(own.until)}</option>
          <Periods hours={DUTY_HOURS} />
        </Select>
      )}
      {notice}
    </>
  );
}

function Colleagues({ account, view: { line }, shift }: Props & { shift: Shift }) {
  const words = accountText.links.shift;
  const others = shift.onDuty.filter(({ user }) => user !== account.links.self.user);
  if (others.length === 0) return null;
  return (
    <ul className="entries" aria-label={words.others}>
      {others.map(({ user, until, canBeRung }) => (
        <li key={user} className="buttons" aria-label={user}>
          <p>
            <strong>{user}</strong>{' '}
            <small data-warns={!canBeRung}>
              {canBeRung ? fill(words.until, { time: formatSoon(until) }) : words.cannotBeRung}
            </small>
          </p>
          {line.signing && (
            <SaveButton label={words.end} save={() => account.shifts.endDuty(line.id, user)} />
          )}
        </li>
      ))}
    </ul>
  );
}

/** For owners, on every screen. One that is dismissed comes back the next time that the line loses its cover. */
export function NoCover({ account }: { account: Account }) {
  return useJoinedLines(account)
    .filter(({ view, shift }) => view.line.signing && shift && lacksCover(shift))
    .map(({ view }) => <NoCoverNotice key={view.line.id} line={view.line.roster.name} />);
}

function NoCoverNotice({ line }: { line: string }) {
  const [isDismissed, setDismissed] = useState(false);
  if (isDismissed) return null;
  return (
    <Notice
      warning
      {...fill(accountText.links.shift.noCover, { line })}
      onDismiss={() => setDismissed(true)}
    />
  );
}
