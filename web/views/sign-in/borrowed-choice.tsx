import { useState } from 'react';
import { isBorrowed, setBorrowed } from '../../features/vault/borrowed.ts';
import { requireKeyFiles } from '../../features/vault/key-files.ts';
import { accountText } from '../../text/account-text.ts';
import { Choice } from '../common/fields.tsx';

/** For every form that makes this browser a device. */
export function BorrowedChoice() {
  const [checked, setChecked] = useState(isBorrowed);
  const { choice, remains } = accountText.lock.borrowed;
  return (
    <div className="stack tight">
      <Choice
        type="checkbox"
        autoComplete="off"
        label={choice.title}
        detail={choice.detail}
        checked={checked}
        onChange={({ target }) => {
          setBorrowed(target.checked);
          setChecked(target.checked);
        }}
      />
      {checked && <small role="note">{remains}</small>}
    </div>
  );
}

/** Call it before the home is asked, which would use up an invitation or add a device. */
export async function requireStorage(): Promise<void> {
  if (!isBorrowed()) await requireKeyFiles();
}
