import { LogOut } from 'lucide-react';
import { useState } from 'react';
import { MODES } from '../../shared/modes.ts';
import type { Account } from '../account/account.ts';
import { usableMode } from '../phone/exposure.ts';
import type { PhoneState } from '../phone/phone.ts';
import { text } from '../text/en.ts';
import { Choice } from './form.tsx';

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
  const { preferences } = state;
  const current = usableMode(preferences.mode, allowed);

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
            <Choice
              key={mode}
              type="radio"
              name="mode"
              value={mode}
              label={
                <>
                  {text.modes[mode].title} <code>{mode}</code>
                </>
              }
              detail={allowed.includes(mode) ? text.modes[mode].detail : words.disallowed}
              checked={mode === current}
              disabled={!allowed.includes(mode)}
              onChange={() => void account.prefer({ mode })}
            />
          ))}
        </fieldset>
        <fieldset>
          <legend>{words.name}</legend>
          <Choice
            type="checkbox"
            label={words.onlyToVerified.title}
            detail={words.onlyToVerified.detail}
            checked={preferences.onlyToVerified}
            onChange={({ target }) => void account.prefer({ onlyToVerified: target.checked })}
          />
        </fieldset>
        <fieldset>
          <legend>{words.place}</legend>
          <Choice
            type="checkbox"
            label={words.allowDirect.title}
            detail={words.allowDirect.detail}
            checked={preferences.allowDirect}
            onChange={({ target }) => void account.prefer({ allowDirect: target.checked })}
          />
        </fieldset>
        <fieldset>
          <legend>{words.playout}</legend>
          <small>{words.playoutLead}</small>
          {(['boat', 'classic', 'browser'] as const).map((playout) => (
            <Choice
              key={playout}
              type="radio"
              name="playout"
              label={
                <>
                  {text.playout[playout].title} <code>{playout}</code>
                </>
              }
              detail={text.playout[playout].detail}
              checked={playout === preferences.playout}
              onChange={() => void account.prefer({ playout })}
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
