import { LogOut } from 'lucide-react';
import { useId, useState } from 'react';
import { MODES, type Mode } from '../../shared/modes.ts';
import type { Account } from '../account/account.ts';
import { usableMode } from '../phone/exposure.ts';
import type { PhoneState } from '../phone/phone.ts';
import { text } from '../text/en.ts';

const words = text.settings;

export function Settings({
  account,
  state,
  onDone,
}: {
  account: Account;
  state: PhoneState;
  onDone(): void;
}) {
  const [leaving, setLeaving] = useState(false);
  const allowed = state.service?.modes ?? MODES;
  const current = usableMode(state.mode, allowed);

  function signOut() {
    setLeaving(true);
    void account.signOut();
  }

  return (
    <>
      <section className="card stack">
        <div className="heading">
          <h1>{words.title}</h1>
          <button type="button" className="button" onClick={onDone}>
            {words.back}
          </button>
        </div>
        <fieldset>
          <legend>{words.mode}</legend>
          <small>{words.modeLead}</small>
          {MODES.map((mode) => (
            <ModeChoice
              key={mode}
              mode={mode}
              checked={mode === current}
              allowed={allowed.includes(mode)}
              onChoose={() => void account.setMode(mode)}
            />
          ))}
        </fieldset>
        {state.service?.opener === 'webcrypto' && <small>{words.slowOpener}</small>}
      </section>
      <section className="own">
        <p>
          <strong>{account.address}</strong> <small>{words.signOutLead}</small>
        </p>
        <button type="button" className="button" disabled={leaving} onClick={signOut}>
          <LogOut size={18} />
          {words.signOut}
        </button>
      </section>
    </>
  );
}

interface ChoiceProps {
  mode: Mode;
  checked: boolean;
  allowed: boolean;
  onChoose(): void;
}

function ModeChoice({ mode, checked, allowed, onChoose }: ChoiceProps) {
  const id = useId();
  const { title, detail } = text.modes[mode];
  return (
    <div className="choice">
      <input
        id={id}
        type="radio"
        name="mode"
        value={mode}
        checked={checked}
        disabled={!allowed}
        aria-describedby={`${id}-detail`}
        onChange={onChoose}
      />
      <label htmlFor={id}>
        {title} <code>{mode}</code>
      </label>
      <small id={`${id}-detail`}>{allowed ? detail : words.disallowed}</small>
    </div>
  );
}
