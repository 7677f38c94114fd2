import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { accountText } from '../../text/account-text.ts';

const COPIED_MS = 2000;

export function CopyButton({ value, quiet }: { value: string; quiet?: boolean }) {
  const [outcome, setOutcome] = useState<'copied' | 'notCopied'>();
  useEffect(() => {
    if (outcome !== 'copied') return;
    const timer = setTimeout(() => setOutcome(undefined), COPIED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = () =>
    navigator.clipboard.writeText(value).then(
      () => setOutcome('copied'),
      () => setOutcome('notCopied'),
    );

  return (
    <button type="button" className={quiet ? 'button quiet' : 'button'} aria-live="polite" onClick={copy}>
      {outcome === 'copied' ? <Check size={18} /> : <Copy size={18} />}
      {accountText.dial[outcome ?? 'copy']}
    </button>
  );
}
