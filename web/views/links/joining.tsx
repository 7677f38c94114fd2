/** Joining a line by its code: the owner's side, and the newcomer's. */
import { useState } from 'react';
import { formatAddress } from '../../../shared/base/address.ts';
import { formatJoinCode, readJoinCode } from '../../../shared/links/join-code.ts';
import { Failure } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import { collectJoinCode, pendingJoinCode } from '../../features/account/tab.ts';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { LineView } from '../../features/links/overview.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { FailureNotice, SaveButton } from '../common/failure-notice.tsx';
import { Choice, Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import { QrCode } from '../common/qr-code.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { usePendingLink } from '../common/use-pending-link.ts';
import { Adder } from './controls.tsx';
import { useOverview } from './use-lines.ts';

interface Props {
  data: LinkManager;
  view: LineView;
}

export function JoinCode({ data, view: { line } }: Props) {
  const words = accountText.links.joining;
  const { id, roster } = line;
  const url = roster.joinSecret && formatJoinCode(location.origin, { id, secret: roster.joinSecret });
  return (
    <>
      <small>{words.lead}</small>
      {url && (
        <>
          <QrCode value={url} label={words.qrCode} />
          <Field label={words.code} value={url} readOnly onFocus={({ target }) => target.select()} />
        </>
      )}
      <div className="buttons">
        {url && <CopyButton value={url} />}
        <SaveButton label={url ? words.withdraw : words.make} save={() => data.setJoinCode(id, !url)} />
      </div>
    </>
  );
}

/** The list holds still while the owner reads it, so nobody who asks at the last moment is approved unseen. */
export function Newcomers({ data, view: latest }: Props) {
  const words = accountText.links.joining;
  const [view, setView] = useState(latest);
  const [round, setRound] = useState(0);
  const keyOf = ({ user, keys }: LineView['newcomers'][number]) => user + keys.signing;
  const waiting = latest.newcomers.map(keyOf);
  const shown = view.newcomers.filter((one) => waiting.includes(keyOf(one)));
  if (shown.length === 0 && waiting.length > 0) setView(latest);
  if (shown.length === 0) return null;
  const more = waiting.length - shown.length;

  async function approve(field: (name: string) => string) {
    await data.approve(
      view,
      shown.filter(({ user }) => field(user)),
    );
    setRound(round + 1);
  }

  return (
    <div className="inset stack tight">
      <p>
        <strong>{fill(words.asking, { count: shown.length })}</strong> <small>{words.check}</small>
      </p>
      <Form key={round} submit={words.approve} working={accountText.links.working} action={approve}>
        {shown.map((one) => (
          <Choice
            key={keyOf(one)}
            type="checkbox"
            name={one.user}
            label={formatAddress({ ...data.self, user: one.user })}
            detail={one.hasOtherKeys ? words.otherKeys : ''}
            defaultChecked={!one.hasOtherKeys}
          />
        ))}
        {more > 0 && (
          <button type="button" className="button quiet" onClick={() => setView(latest)}>
            {fill(words.more, { count: more })}
          </button>
        )}
      </Form>
    </div>
  );
}

async function ask(data: LinkManager, text: string): Promise<void> {
  const code = readJoinCode(text);
  if (!code) throw new Failure('bad_join_code');
  await data.askToJoin(code);
}

export function JoinByCode({ data }: { data: LinkManager }) {
  const words = accountText.links.joining;
  return (
    <Adder label={words.paste}>
      {(close) => (
        <Form
          submit={words.ask}
          working={accountText.links.working}
          action={(field) => ask(data, field('code')).then(close)}
        >
          <Field
            name="code"
            label={words.code}
            hint={words.offer.detail}
            required
            autoComplete="off"
            dir="ltr"
          />
        </Form>
      )}
    </Adder>
  );
}

/** The join code with which this tab was opened, if any. Opening one changes nothing until the person says so. */
export function JoinOffer({ account }: { account?: Account }) {
  const words = accountText.links.joining;
  const [text, drop] = usePendingLink(collectJoinCode, pendingJoinCode);
  if (!text) return account && <Refusal account={account} />;
  const code = readJoinCode(text);
  if (!code) return <FailureNotice failure={new Failure('bad_join_code')} onDismiss={drop} />;
  if (!account) return <Notice {...words.signIn} onDismiss={drop} />;
  const isMember = account.links.overview?.lines.some(({ line, joined }) => joined && line.id === code.id);
  if (isMember) return <Notice {...words.already} onDismiss={drop} />;
  return (
    <Notice {...words.offer} onDismiss={drop}>
      <SaveButton label={words.ask} save={() => account.links.askToJoin(code).then(drop)} />
    </Notice>
  );
}

function Refusal({ account }: { account: Account }) {
  const { attempt, notice } = useAttempt();
  if (!useOverview(account)?.refused.length) return null;
  return (
    <Notice {...accountText.links.joining.refused} onDismiss={() => attempt(account.links.forgetRefusals())}>
      {notice}
    </Notice>
  );
}

function useNews(account: Account) {
  const { lines = [], asked = [] } = useOverview(account) ?? {};
  return {
    asked: asked.length,
    invitations: lines.filter(({ joined }) => !joined).length,
    newcomers: lines.flatMap((view) => (view.stale ? [] : view.newcomers)).length,
  };
}

export function LinksBadge({ account }: ScreenProps) {
  const { invitations, newcomers } = useNews(account);
  const count = invitations + newcomers;
  if (count === 0) return null;
  return (
    <span className="badge" role="img" aria-label={fill(accountText.links.joining.badge, { count })}>
      {count}
    </span>
  );
}

/** It shows no line's name, because any user can send an invitation. With `onOpen`, it leads to the Links screen. */
export function LineNews({ account, onOpen }: { account: Account; onOpen?: () => void }) {
  const words = accountText.links.joining;
  const news = useNews(account);
  const [dismissed, setDismissed] = useState<Partial<typeof news>>({});
  return (onOpen ? (['invitations', 'newcomers', 'asked'] as const) : (['asked'] as const))
    .filter((kind) => news[kind] > 0 && news[kind] !== dismissed[kind])
    .map((kind) => (
      <Notice
        key={kind}
        {...fill(words.news[kind], { count: news[kind] })}
        onDismiss={() => setDismissed({ ...dismissed, [kind]: news[kind] })}
      >
        {kind !== 'asked' && (
          <button type="button" className="button" onClick={onOpen}>
            {words.show}
          </button>
        )}
      </Notice>
    ));
}
