import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { Invitation } from '../../../shared/api/admin.ts';
import { Field } from '../../views/common/fields.tsx';
import { admin } from './text.ts';

interface Props {
  title: string;
  /** On the button that closes it, which comes first and so has the focus unless a field does. */
  close: string;
  action: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** The browser keeps the focus inside, closes it on Escape, and gives the focus back. */
export function Dialog({ title, close, action, onClose, children }: Props) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="card" aria-labelledby={id} onClose={onClose}>
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
        <div className="actions">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            {close}
          </button>
          {action}
        </div>
      </div>
    </dialog>
  );
}

export function InvitationDialog({
  address,
  inviteUrl,
  note,
  onClose,
}: Invitation & { note?: string; onClose(): void }) {
  const words = admin.invitation;
  const [outcome, setOutcome] = useState('');
  const copy = () =>
    navigator.clipboard.writeText(inviteUrl).then(
      () => setOutcome(words.copied),
      () => setOutcome(words.notCopied),
    );
  const action = (
    <button type="button" className="button primary" onClick={copy}>
      {words.copy}
    </button>
  );
  return (
    <Dialog title={words.title(address)} close={admin.done} action={action} onClose={onClose}>
      <Field
        label={words.link}
        hint={note ?? words.hint}
        value={inviteUrl}
        readOnly
        onFocus={(event) => event.target.select()}
      />
      <p aria-live="polite" className="outcome">
        {outcome}
      </p>
    </Dialog>
  );
}
