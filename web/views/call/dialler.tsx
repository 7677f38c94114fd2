import { Phone as PhoneIcon, ShieldCheck, ShieldOff } from 'lucide-react';
import { useState } from 'react';
import { readAddress } from '../../../shared/base/address.ts';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { Failure, type KeyChanged } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import type { Preferences } from '../../phone/home/preferences.ts';
import { ordinaryMode, usableMode } from '../../phone/home/usable-modes.ts';
import type { PhoneState } from '../../phone/phone.ts';
import { text } from '../../text/en.ts';
import { interop } from '../../text/en-interop.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { Choice, Field } from '../common/form.tsx';
import { FailureNotice } from '../common/notice.tsx';
import { LastCall } from './last-call.tsx';
import { RecordsCaveat } from './records.tsx';

interface Props {
  account: Account;
  state: PhoneState;
  typed: string;
  onType(typed: string): void;
}

const words = text.dial;

export function Dialler({
  account,
  state: { homeConnection, call, preferences, service },
  typed,
  onType,
}: Props) {
  const { phone } = account;
  const [mistyped, setMistyped] = useState(false);
  // This is not remembered, so that the person must choose each call without end-to-end encryption.
  const [deskPhone, setDeskPhone] = useState(false);
  const [ordinary, setOrdinary] = useState(false);
  const lesser = deskPhone ? ordinaryMode(preferences.mode, service) : undefined;
  const mode =
    (ordinary && lesser) || (usableMode(preferences.mode, service?.modes ?? MODES) ?? preferences.mode);
  const name = mode === 'plain' ? 'plain' : deskPhone ? 'deskPhone' : nameChoiceOf(preferences);
  const trust = (change: KeyChanged) => phone.acceptKey(change);

  function dial() {
    const target = readAddress(typed, account.domain);
    setMistyped(!target);
    if (target && ordinary && lesser) phone.dialOrdinary(target);
    else if (target) phone.dial(target, !deskPhone);
    else phone.dismiss();
  }

  return (
    <>
      <form
        className="card stack dialler"
        onSubmit={(event) => {
          event.preventDefault();
          dial();
        }}
      >
        <h1>{words.title}</h1>
        <Field
          label={words.address}
          placeholder={words.placeholder}
          inputMode="email"
          enterKeyHint="go"
          autoComplete="off"
          // On a touch screen the keyboard would cover how the last call ended.
          autoFocus={matchMedia('(pointer: fine)').matches}
          aria-invalid={mistyped}
          value={typed}
          onChange={({ target }) => {
            setMistyped(false);
            onType(target.value);
          }}
        />
        {mistyped && <FailureNotice failure={new Failure('bad_address')} />}
        {call && <LastCall call={call} onDismiss={() => phone.dismiss()} onTrust={trust} />}
        <div>
          <Choice
            type="checkbox"
            label={words.showName}
            detail={words.name[name]}
            checked={name === 'plain' || name === 'shown' || name === 'verified'}
            disabled={name === 'plain' || name === 'deskPhone'}
            onChange={({ target }) => void account.prefer({ showName: target.checked })}
          />
          <Choice
            type="checkbox"
            label={words.deskPhone}
            detail={words.endToEnd(!deskPhone)}
            data-weakens
            checked={deskPhone}
            onChange={({ target }) => setDeskPhone(target.checked)}
          />
          {lesser && (
            <Choice
              type="checkbox"
              label={interop.ordinary.label}
              detail={interop.ordinary.detail(ordinary)}
              data-weakens
              checked={ordinary}
              onChange={({ target }) => setOrdinary(target.checked)}
            />
          )}
        </div>
        <RecordsCaveat kind="home" domain={account.domain} days={service?.recordDays} />
        <button type="submit" className="button primary" disabled={homeConnection.status !== 'ready'}>
          <PhoneIcon size={20} />
          {words.call}
        </button>
        <small className="mode" data-plain={mode === 'plain'}>
          {mode === 'plain' ? <ShieldOff size={16} /> : <ShieldCheck size={16} />}
          {words.mode(text.modes[mode].title)}
        </small>
      </form>
      <OwnAddress address={account.address} />
    </>
  );
}

function nameChoiceOf({ showName, onlyToVerified }: Preferences) {
  if (!showName) return 'hidden';
  return onlyToVerified ? 'verified' : 'shown';
}

function OwnAddress({ address }: { address: string }) {
  return (
    <section className="own">
      <p>
        <small>{words.own}</small> <strong>{address}</strong>
      </p>
      <CopyButton quiet value={address} />
    </section>
  );
}
