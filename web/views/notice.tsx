import { Info, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Failure, KeyChanged } from '../failure.ts';
import { type Message, text } from '../text/en.ts';

interface Props extends Message {
  warning?: boolean;
  onDismiss?(): void;
  children?: ReactNode;
}

export function Notice({ title, detail, warning, onDismiss, children }: Props) {
  return (
    <div className={warning ? 'notice warning' : 'notice'}>
      <p role="alert">
        <strong>
          {warning ? <TriangleAlert size={18} /> : <Info size={18} />}
          {title}
        </strong>{' '}
        {detail}
      </p>
      {children}
      {onDismiss && (
        <button type="button" className="button quiet icon" aria-label={text.dismiss} onClick={onDismiss}>
          <X size={18} />
        </button>
      )}
    </div>
  );
}

interface FailureProps extends Pick<Props, 'onDismiss' | 'children'> {
  failure: Failure;
  onTrust?(change: KeyChanged): void;
}

export function FailureNotice({ failure, onTrust, onDismiss, children }: FailureProps) {
  return (
    <Notice warning {...text.failures[failure.code]} onDismiss={onDismiss}>
      {failure instanceof KeyChanged && (
        <>
          <p>
            {text.key.of(failure.domain)} <code className="key">{failure.signingKey}</code>
          </p>
          <button type="button" className="button" onClick={() => onTrust?.(failure)}>
            {text.key.trust}
          </button>
        </>
      )}
      {children}
    </Notice>
  );
}
