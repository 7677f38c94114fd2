import { type ComponentProps, type ReactNode, useId } from 'react';

/**
 * Spelling checkers may send what is typed to their makers, and autofill would keep it on disk. `spellCheck` must be
 * a string: Preact, which draws the guest's page, leaves out an attribute that is `false`.
 */
export function Field({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<'input'>) {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hintId}
        dir={input.inputMode === 'email' ? 'ltr' : 'auto'}
        autoComplete="off"
        autoCapitalize="none"
        autoCorrect="off"
        spellCheck="false"
        {...input}
      />
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

/** For several lines. The browser neither checks its spelling nor remembers it. */
export function TextArea({
  label,
  hint,
  ...area
}: { label: string; hint?: string } & ComponentProps<'textarea'>) {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        aria-describedby={hintId}
        rows={4}
        dir="auto"
        autoComplete="off"
        spellCheck="false"
        {...area}
      />
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

interface ChoiceProps extends ComponentProps<'input'> {
  label: ReactNode;
  detail: string;
}

/** A radio button or a checkbox. The detail describes it, and is no part of its name. */
export function Choice({ label, detail, ...input }: ChoiceProps) {
  const id = useId();
  return (
    <div className="choice">
      <input id={id} aria-describedby={`${id}-detail`} {...input} />
      <label htmlFor={id}>{label}</label>
      <small id={`${id}-detail`}>{detail}</small>
    </div>
  );
}
