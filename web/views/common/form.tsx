import { type ReactNode, useState } from 'react';
import { type Failure, failureOf } from '../../base/failure.ts';
import { FailureNotice } from './failure-notice.tsx';

interface Props {
  submit: string;
  /** Shown while `action` runs. */
  working: string;
  action(field: (name: string) => string): Promise<void>;
  /** For one field, with the button beside it. */
  inline?: boolean;
  /** For what cannot be undone. */
  danger?: boolean;
  children: ReactNode;
}

/** A form whose action takes a moment and may fail. */
export function Form({ submit, working, action, inline, danger, children }: Props) {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();

  async function run(data: FormData) {
    setBusy(true);
    setFailure(undefined);
    try {
      await action((name) => String(data.get(name) ?? ''));
    } catch (error) {
      setFailure(failureOf(error));
      setBusy(false);
    }
    // Any other form is about to be replaced, and must not be sent twice meanwhile.
    if (inline) setBusy(false);
  }

  return (
    <form
      className={inline ? 'inline' : 'stack'}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void run(new FormData(event.currentTarget));
      }}
    >
      {children}
      {failure && <FailureNotice failure={failure} />}
      <button
        type="submit"
        className={inline ? 'button' : danger ? 'button primary danger' : 'button primary'}
        aria-disabled={busy}
      >
        {busy ? working : submit}
      </button>
    </form>
  );
}
