import { Phone as PhoneIcon, ShieldCheck, ShieldOff } from 'lucide-react';
import { useState } from 'react';
import { readAddress } from '../../../shared/base/address.ts';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { Failure, type KeyChanged } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import type { Preferences } from '../../phone/home/preferences.ts';
import { ordinaryMode, usableMode } from '../../phone/home/usable-modes.ts';
import type { PhoneState } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Choice, Field } from '../common/fields.tsx';
import { LastCall } from './last-call.tsx';
import { RecordsCaveat } from './records.tsx';

interface Props {
  account: Account;
  state: PhoneState;
  typed: string;
  onType(typed: string): void;
}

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
        <h1>{accountText.dial.title}</h1>
        <Field
          label={accountText.dial.address}
          placeholder={accountText.dial.placeholder}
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
            label={accountText.dial.showName}
            detail={accountText.dial.name[name]}
            checked={name === 'plain' || name === 'shown' || name === 'verified'}
            disabled={name === 'plain' || name === 'deskPhone'}
            onChange={({ target }) => void account.prefer({ showName: target.checked })}
          />
          <Choice
            type="checkbox"
            label={accountText.dial.deskPhone}
            detail={accountText.dial.endToEnd[deskPhone ? 'off' : 'on']}
            data-weakens
            checked={deskPhone}
            onChange={({ target }) => setDeskPhone(target.checked)}
          />
          {lesser && (
            <Choice
              type="checkbox"
              label={accountText.interop.ordinary.label}
              detail={accountText.interop.ordinary[ordinary ? 'on' : 'off']}
              data-weakens
              checked={ordinary}
              onChange={({ target }) => setOrdinary(target.checked)}
            />
          )}
        </div>
        <RecordsCaveat
          contents={accountText.records.home}
          domain={account.domain}
          days={service?.recordDays}
        />
        <button type="submit" className="button primary" disabled={homeConnection.status !== 'ready'}>
          <PhoneIcon size={20} />
          {accountText.dial.call}
        </button>
        <small className="mode" data-plain={mode === 'plain'}>
          {mode === 'plain' ? <ShieldOff size={16} /> : <ShieldCheck size={16} />}
          {fill(accountText.dial.mode, { name: accountText.modes[mode].title })}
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
        <small>{accountText.dial.own}</small> <strong>{address}</strong>
      </p>
      <CopyButton quiet value={address} />
    </section>
  );
}
