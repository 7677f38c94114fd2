/** Handing a guest on, as the member who asks and the colleague who takes over see it. */
import { useEffect, useState, useSyncExternalStore } from 'react';
import { GUEST_ROUTES, type StoredCard } from '../../../shared/links/api.ts';
import { type Link, readLink } from '../../../shared/links/link.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { request } from '../../base/request.ts';
import type { Account } from '../../features/account/account.ts';
import type { Call } from '../../phone/call/call.ts';
import { canTakeOver, handToColleague, takeOver } from '../../phone/call/hand-over.ts';
import { isOpen } from '../../phone/call/in-call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, text } from '../../text/text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Field } from '../common/fields.tsx';
import { Notice } from '../common/notice.tsx';

const isBusy = (...calls: Call[]) => calls.some(({ state }) => isOpen(state.inCall.transfer));

export function ToColleague({ guest, colleague, home }: { guest: Call; colleague: Call; home: string }) {
  if (!canTakeOver(colleague, home) || !guest.state.inCall.accepts.includes('hand-over')) return null;
  return (
    <button
      type="button"
      className="button"
      disabled={isBusy(guest, colleague)}
      onClick={() => handToColleague(guest, colleague)}
    >
      {fill(accountText.handOver.to, { name: colleague.state.peer.user ?? accountText.call.hidden })}
    </button>
  );
}

export function HandOverForm({
  guest,
  account,
  onAsked,
}: {
  guest: Call;
  account: Account;
  onAsked(): void;
}) {
  const { handOver } = accountText;
  const { links, phone, domain } = account;
  const overview = useSyncExternalStore(links.subscribe, () => links.overview);
  // If the home does not answer, a link can still be pasted.
  useEffect(() => void Promise.allSettled([links.refresh()]), [links]);
  const [typed, setTyped] = useState('');
  const [problem, setProblem] = useState<'mistyped' | 'notLine' | 'unsent' | Failure>();

  const lines = (overview?.lines ?? []).flatMap(({ joined, line, links }) => {
    const link = links.find(({ stored }) => stored && !stored.paused);
    const isThisLine = links.some(({ alias }) => alias === guest.state.peer.link?.alias);
    return joined && link && !isThisLine ? { name: line.roster.name, link } : [];
  });

  /** A person's own link may greet the guest with their name. It never rejects. */
  async function askIfLine(link: Link | undefined) {
    if (link?.domain !== domain) return setProblem('mistyped');
    try {
      const { line } = await request<StoredCard>('POST', GUEST_ROUTES.card, {
        home: domain,
        json: { alias: link.alias },
      });
      if (line) ask(link);
      else setProblem('notLine');
    } catch (error) {
      const failure = failureOf(error);
      setProblem(failure.code === 'link_unknown' ? 'notLine' : failure);
    }
  }

  function ask(link: Link) {
    // The guest may have been asked while a link was checked.
    if (isBusy(guest)) return;
    // A link of the overview also has its label and private keys, which must stay here.
    if (guest.write({ type: 'hand-over', to: 'line', link: { alias: link.alias, pin: link.pin } })) onAsked();
    else setProblem('unsent');
  }

  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        void askIfLine(readLink(typed.slice(typed.indexOf('#'))));
      }}
    >
      <small>{handOver.lead}</small>
      {phone.calls.live.map((call) => (
        <ToColleague key={call.id} guest={guest} colleague={call} home={domain} />
      ))}
      {lines.map(({ name, link }) => (
        <button
          key={link.alias}
          type="button"
          className="button"
          disabled={isBusy(guest)}
          onClick={() => ask(link)}
        >
          {fill(handOver.to, { name })}
        </button>
      ))}
      <Field
        label={handOver.field}
        inputMode="url"
        autoComplete="off"
        aria-invalid={problem === 'mistyped' || problem === 'notLine'}
        value={typed}
        onChange={({ target }) => {
          setProblem(undefined);
          setTyped(target.value);
        }}
      />
      {problem === 'mistyped' && <Notice warning {...fill(handOver.mistyped, { domain })} />}
      {problem === 'notLine' && <Notice warning {...handOver.notLine} />}
      {problem instanceof Failure && <FailureNotice failure={problem} />}
      {problem === 'unsent' && <Notice warning {...text.chat.unsent} />}
      <button type="submit" className="button" disabled={isBusy(guest)}>
        {accountText.transfer.ask}
      </button>
    </form>
  );
}

/** For the colleague who is asked. The guest's call needs room to ring. */
export function TakeOverNotice({ call, account }: { call: Call; account: Account }) {
  const { handOver } = accountText;
  const { transfer, dismissed } = call.state.inCall;
  if (transfer?.type !== 'take-over' || transfer.by !== 'there' || transfer === dismissed) return null;
  const dismiss = () => call.dispatch({ type: 'dismissed', transfer });
  if (transfer.status === 'done') return <Notice {...handOver.expected} onDismiss={dismiss} />;
  if (transfer.status === 'failed') return <Notice warning {...handOver.noLink} onDismiss={dismiss} />;
  if (transfer.status !== 'asked') return null;
  const { hasRoom } = account.phone.calls;
  return (
    <Notice
      title={handOver.question}
      detail={hasRoom ? handOver.expected.detail : accountText.transfer.noRoom}
    >
      <div className="actions">
        <button
          type="button"
          className="button primary"
          disabled={!hasRoom}
          onClick={() =>
            takeOver(call, () => account.temporaryLinks.make(handOver.label, account.phone.calls))
          }
        >
          {handOver.agree}
        </button>
        <button
          type="button"
          className="button"
          onClick={() => call.send({ type: 'transfer-result', result: 'refused' })}
        >
          {text.group.refuse}
        </button>
      </div>
    </Notice>
  );
}
