import { Info, TriangleAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatAddress } from '../../../shared/base/address.ts';
import {
  ContactKeyChanged,
  DomainKeyChanged,
  type Failure,
  failureOf,
  type KeyChanged,
} from '../../base/failure.ts';
import { text } from '../../text/en.ts';
import type { Message } from '../../text/message.ts';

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
  onTrust?(change: KeyChanged): Promise<void>;
}

export function FailureNotice({ failure, onTrust, onDismiss, children }: FailureProps) {
  return (
    <Notice warning {...text.failures[failure.code]} onDismiss={onDismiss}>
      {failure instanceof DomainKeyChanged && (
        <p>
          {text.key.of(failure.domain)} <code className="key">{failure.signingKey}</code>
        </p>
      )}
      {failure instanceof ContactKeyChanged && (
        <p>{text.key.ofContact(formatAddress(failure.holder.address))}</p>
      )}
      {onTrust && (failure instanceof DomainKeyChanged || failure instanceof ContactKeyChanged) && (
        <SaveButton label={text.key.trust} save={() => onTrust(failure)} />
      )}
      {children}
    </Notice>
  );
}

/** For a change to the vault, which needs the server and so may fail. */
export function SaveButton({ label, save }: { label: string; save(): Promise<void> }) {
  const [failure, setFailure] = useState<Failure>();
  const onClick = () => {
    setFailure(undefined);
    save().catch((error) => setFailure(failureOf(error)));
  };
  return (
    <>
      <button type="button" className="button" onClick={onClick}>
        {label}
      </button>
      {failure && <FailureNotice failure={failure} />}
    </>
  );
}
