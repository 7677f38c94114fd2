import { Info, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Message } from '../../text/text.ts';
import { text } from '../../text/text.ts';

export interface NoticeProps extends Message {
  warning?: boolean;
  onDismiss?(): void;
  children?: ReactNode;
}

export function Notice({ title, detail, warning, onDismiss, children }: NoticeProps) {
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
