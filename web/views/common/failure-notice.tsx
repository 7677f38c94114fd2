import { useState } from 'react';
import { formatAddress } from '../../../shared/base/address.ts';
import {
  ContactKeyChanged,
  DomainKeyChanged,
  type Failure,
  failureOf,
  type KeyChanged,
} from '../../base/failure.ts';
import { accountText, failureText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Notice, type NoticeProps } from './notice.tsx';

interface FailureProps extends Pick<NoticeProps, 'onDismiss' | 'children'> {
  failure: Failure;
  onTrust?(change: KeyChanged): Promise<void>;
}

export function FailureNotice({ failure, onTrust, onDismiss, children }: FailureProps) {
  return (
    <Notice warning {...failureText(failure.code)} onDismiss={onDismiss}>
      {failure instanceof DomainKeyChanged && (
        <p>
          {fill(accountText.key.of, { domain: failure.domain })}{' '}
          <code className="key">{failure.signingKey}</code>
        </p>
      )}
      {failure instanceof ContactKeyChanged && (
        <p>{fill(accountText.key.ofContact, { address: formatAddress(failure.holder.address) })}</p>
      )}
      {onTrust && (failure instanceof DomainKeyChanged || failure instanceof ContactKeyChanged) && (
        <SaveButton label={accountText.key.trust} save={() => onTrust(failure)} />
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
