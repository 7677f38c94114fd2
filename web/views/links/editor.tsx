import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { accountText } from '../../text/account-text.ts';
import { useAttempt } from '../common/use-attempt.tsx';

interface Props<T> {
  load(): Promise<T>;
  save(draft: T): Promise<unknown>;
  submit: string;
  children(
    draft: T,
    change: (part: Partial<T>) => void,
    attempt: (action: Promise<unknown>) => void,
  ): ReactNode;
}

/** A form for something that guests see. It begins with what the home has, and keeps the draft if saving fails. */
export function Editor<T>({ load, save, submit, children }: Props<T>) {
  const [draft, setDraft] = useState<T>();
  const [saved, setSaved] = useState<T>();
  const { attempt, notice } = useAttempt();
  const begin = useEffectEvent(() => attempt(load().then(setDraft)));
  useEffect(() => begin(), []);
  if (!draft) return notice || <small>{accountText.links.loading}</small>;
  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(save(draft).then(() => setSaved(draft)));
      }}
    >
      {children(draft, (part) => setDraft((before) => before && { ...before, ...part }), attempt)}
      {notice}
      <button type="submit" className="button">
        {submit}
      </button>
      <small aria-live="polite">{saved === draft && accountText.links.page.saved}</small>
    </form>
  );
}
