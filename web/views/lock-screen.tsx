import { useEffect, useSyncExternalStore } from 'react';
import type { ScreenLock } from '../features/account/screen-lock.ts';
import { ringsHere } from '../phone/call/call-state.ts';
import { playTone } from '../phone/media/tones.ts';
import type { Phone } from '../phone/phone.ts';
import { accountText } from '../text/account-text.ts';
import { AccountPage } from './common/account-page.tsx';
import { useOpener } from './common/disclosure.tsx';
import { Field } from './common/fields.tsx';
import { Form } from './common/form.tsx';
import { Notice } from './common/notice.tsx';
import { NOT_TO_SAVE, SavedAs } from './common/saved-as.tsx';
import { useTabStrip } from './use-tab-strip.ts';

interface Props {
  screenLock: ScreenLock;
  /** Missing in a tab that has no account open. */
  phone?: Phone;
  onErase(): Promise<void>;
}

/** All that a locked tab shows. It names no account and no caller. */
export function LockScreen({ screenLock, phone, onErase }: Props) {
  const words = accountText.lock.screen;
  const byPasskey = screenLock.state.lock?.passkey !== undefined;
  const lost = useOpener();
  return (
    <AccountPage>
      <section className="card stack">
        <div className="stack tight">
          <h1>{words.title}</h1>
          {phone ? <Ringer phone={phone} /> : <p className="muted">{words.silent}</p>}
        </div>
        <Form
          submit={words.unlock}
          working={accountText.signIn.working}
          action={(field) => screenLock.unlock(field('lock'))}
        >
          <SavedAs name="Sotto lock" />
          {!byPasskey && (
            <Field label={accountText.lock.password} name="lock" {...NOT_TO_SAVE} required autoFocus />
          )}
        </Form>
      </section>
      <button type="button" className="button quiet aside" {...lost.button}>
        {words.lost}
      </button>
      {lost.isOpen && (
        <section className="card">
          <Form danger submit={words.erase} working={accountText.account.working} action={onErase}>
            <Notice warning {...words.erasing} />
          </Form>
        </section>
      )}
    </AccountPage>
  );
}

function Ringer({ phone }: { phone: Phone }) {
  const { call, homeConnection } = useSyncExternalStore(phone.subscribe, () => phone.state);
  const rings = call !== undefined && ringsHere(call);
  useEffect(() => (rings ? playTone('ring') : undefined), [rings]);
  useTabStrip(homeConnection, rings);
  const { screen } = accountText.lock;
  const waiting = {
    ready: screen.rings,
    elsewhere: screen.elsewhere,
    connecting: screen.offline,
    down: screen.offline,
  };
  return (
    <p role="status" className={rings ? undefined : 'muted'}>
      {rings ? <strong>{screen.incoming}</strong> : waiting[homeConnection.status]}
    </p>
  );
}
