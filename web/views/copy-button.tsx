import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { text } from '../text/en.ts';

const COPIED_MS = 2000;

export function CopyButton({ value, quiet }: { value: string; quiet?: boolean }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = () =>
    navigator.clipboard.writeText(value).then(
      () => setCopied(true),
      () => setCopied(false),
    );

  return (
    <button type="button" className={quiet ? 'button quiet' : 'button'} aria-live="polite" onClick={copy}>
      {copied ? <Check size={18} /> : <Copy size={18} />}
      {copied ? text.dial.copied : text.dial.copy}
    </button>
  );
}
