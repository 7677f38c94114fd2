/** The ways to stop a link or a caller for a while. */
import { useState, useSyncExternalStore } from 'react';
import type { StoredLink } from '../../../shared/links/api.ts';
import type { Account } from '../../features/account/account.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { PeerLink } from '../../phone/call/call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { SaveButton } from '../common/failure-notice.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { Confirm, Select } from './controls.tsx';
import { formatSoon, Periods } from './periods.tsx';
import { useOverview } from './use-lines.ts';

const PAUSE_HOURS = [1, 2, 4, 8, 24, 168];

export function pausedText({ line, pausedUntil }: StoredLink): string {
  const words = accountText.links.link;
  if (!line) return words.paused;
  return pausedUntil ? fill(words.pausedUntil, { time: formatSoon(pausedUntil) }) : words.pausedOnLine;
}

/** A line's link closes it for all its callers, so that asks first, and ends by itself. */
export function PauseButton({ data, link, label }: { data: LinkManager; link: StoredLink; label: string }) {
  const words = accountText.links.link;
  const [seconds, setSeconds] = useState(3600);
  const { attempt, notice } = useAttempt();
  if (link.line && !link.paused) {
    return (
      <Confirm
        label={label}
        question={words.pausing}
        yes={words.pauseNow}
        act={() => data.pause(link.alias, true, seconds)}
      >
        <Select
          label={words.pauseEnds}
          value={seconds}
          onChange={({ target }) => setSeconds(Number(target.value))}
        >
          <Periods hours={PAUSE_HOURS} />
        </Select>
      </Confirm>
    );
  }
  return (
    <>
      <button
        type="button"
        className="button quiet"
        onClick={() => attempt(data.pause(link.alias, !link.paused))}
      >
        {link.paused ? words.resume : label}
      </button>
      {notice}
    </>
  );
}

/** Beside a guest's call, and after it: whoever is being abused should not have to look for the link. */
export function StopAbuse({
  account,
  link,
  wasAnswered,
}: {
  account: Account;
  link: PeerLink;
  wasAnswered: boolean;
}) {
  const { alias, label } = link;
  // Only whoever has heard the caller can judge them.
  const bar = wasAnswered ? link.bar : undefined;
  const words = accountText.links.call;
  const { links = [], lines = [] } = useOverview(account) ?? {};
  const stored = [...links, ...lines.flatMap((line) => line.links)].find(
    (one) => one.alias === alias,
  )?.stored;
  const { barred } = useSyncExternalStore(account.shifts.subscribe, () => account.shifts.state);
  const isBarred = bar && bar.token === barred;
  const call = account.phone.calls.live.find(({ state }) => bar && state.peer.link?.bar === bar);

  async function endAndBar() {
    call?.end('here');
    if (bar) await account.shifts.bar(bar);
  }

  if (!stored) return null;
  return (
    <div className="links pause-link buttons">
      <p className="muted" aria-live="polite">
        {fill(stored.paused ? words.paused : words.abused, { label })} {isBarred && words.barred}
      </p>
      {bar && !isBarred && <SaveButton label={call ? words.endAndBar : words.bar} save={endAndBar} />}
      <PauseButton data={account.links} link={stored} label={words.pause} />
    </div>
  );
}
