import { useState } from 'react';
import { formatAddress, readAddress } from '../../../shared/base/address.ts';
import { Failure } from '../../base/failure.ts';
import type { Call } from '../../phone/call/call.ts';
import { isOpen, type Transfer } from '../../phone/call/in-call-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, text } from '../../text/text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Field } from '../common/fields.tsx';
import { Notice } from '../common/notice.tsx';

export function TransferForm({ call, home, onAsked }: { call: Call; home: string; onAsked(): void }) {
  const [typed, setTyped] = useState('');
  const [problem, setProblem] = useState<'mistyped' | 'unsent'>();

  function ask() {
    const target = readAddress(typed, home);
    if (target && call.write({ type: 'transfer', target })) onAsked();
    else setProblem(target ? 'unsent' : 'mistyped');
  }

  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        ask();
      }}
    >
      <Field
        label={accountText.transfer.field}
        hint={accountText.transfer.lead}
        inputMode="email"
        autoComplete="off"
        aria-invalid={problem === 'mistyped'}
        value={typed}
        onChange={({ target }) => {
          setProblem(undefined);
          setTyped(target.value);
        }}
      />
      {problem === 'mistyped' && <FailureNotice failure={new Failure('bad_address')} />}
      {problem === 'unsent' && <Notice warning {...text.chat.unsent} />}
      <button type="submit" className="button" disabled={isOpen(call.state.inCall.transfer)}>
        {accountText.transfer.ask}
      </button>
    </form>
  );
}

/** How far a request has come, for the side that made it. */
export function progressOf(transfer: Transfer): string {
  if (transfer.type === 'hand-over') return accountText.handOver.guest[transfer.status];
  if (transfer.type === 'take-over')
    return accountText.handOver.colleague[transfer.status === 'agreed' ? 'asked' : transfer.status];
  return fill(accountText.transfer.status[transfer.status], { target: formatAddress(transfer.target) });
}

/** The question for the side that is asked, and the progress for the side that asked. */
export function TransferNotice({ call, phone }: { call: Call; phone: Phone }) {
  const { transfer, dismissed, accepts } = call.state.inCall;
  if (!transfer || transfer === dismissed) return null;
  if (transfer.by === 'here') {
    const canWithdraw = transfer.status === 'asked' && accepts.includes('transfer-withdrawn');
    return (
      <Notice
        title={accountText.transfer.title}
        detail={progressOf(transfer)}
        onDismiss={canWithdraw ? undefined : () => call.dispatch({ type: 'dismissed', transfer })}
      >
        {canWithdraw && (
          <button type="button" className="button" onClick={() => call.send({ type: 'transfer-withdrawn' })}>
            {accountText.transfer.withdraw}
          </button>
        )}
      </Notice>
    );
  }
  if (transfer.type !== 'transfer' || transfer.status !== 'asked') return null;
  const target = formatAddress(transfer.target);
  const detail = phone.canTransfer
    ? accountText.transfer.name[phone.transferShowsName() ? 'shown' : 'hidden']
    : accountText.transfer.noRoom;
  return (
    <Notice title={fill(accountText.transfer.question, { target })} detail={detail}>
      <div className="actions">
        <button
          type="button"
          className="button primary"
          disabled={!phone.canTransfer}
          onClick={() => phone.acceptTransfer()}
        >
          {accountText.transfer.agree}
        </button>
        <button
          type="button"
          className="button"
          onClick={() => call.send({ type: 'transfer-result', result: 'refused' })}
        >
          {accountText.transfer.refuse}
        </button>
      </div>
    </Notice>
  );
}
