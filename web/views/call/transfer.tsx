import { useState } from 'react';
import { formatAddress, readAddress } from '../../../shared/base/address.ts';
import { Failure } from '../../base/failure.ts';
import type { Call } from '../../phone/call/call.ts';
import { isOpen } from '../../phone/call/in-call-state.ts';
import { callText } from '../../text/en-call.ts';
import { Field } from '../common/form.tsx';
import { FailureNotice, Notice } from '../common/notice.tsx';
import type { CallPhone } from './call-phone.ts';

const words = callText.transfer;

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
        label={words.field}
        hint={words.lead}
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
      {problem === 'unsent' && <Notice warning {...callText.text.unsent} />}
      <button type="submit" className="button" disabled={isOpen(call.state.inCall.transfer)}>
        {words.ask}
      </button>
    </form>
  );
}

/** The question for the side that is asked, and the progress for the side that asked. */
export function TransferNotice({ call, phone }: { call: Call; phone: CallPhone }) {
  const { transfer, dismissed } = call.state.inCall;
  if (!transfer || transfer === dismissed) return null;
  const target = formatAddress(transfer.target);
  if (transfer.by === 'here') {
    return (
      <Notice
        title={words.title}
        detail={words.status[transfer.status](target)}
        onDismiss={() => call.dispatch({ type: 'dismissed', transfer })}
      />
    );
  }
  if (transfer.status !== 'asked') return null;
  const { hasRoom } = phone.calls;
  const detail = hasRoom ? words.name(phone.transferShowsName?.() ?? true) : words.noRoom;
  return (
    <Notice title={words.question(target)} detail={detail}>
      <div className="actions">
        <button
          type="button"
          className="button primary"
          disabled={!hasRoom}
          onClick={() => phone.acceptTransfer?.()}
        >
          {words.agree}
        </button>
        <button
          type="button"
          className="button"
          onClick={() => call.send({ type: 'transfer-result', result: 'refused' })}
        >
          {words.refuse}
        </button>
      </div>
    </Notice>
  );
}
