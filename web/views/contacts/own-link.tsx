import { QrCode as QrIcon } from 'lucide-react';
import type { PublicKeys } from '../../../shared/call-keys/account-keys.ts';
import { contactLink } from '../../../shared/call-keys/contact-link.ts';
import type { Account } from '../../features/account/account.ts';
import { accountText } from '../../text/account-text.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { useOpener } from '../common/disclosure.tsx';
import { QrCode } from '../common/qr-code.tsx';

const reveal = (card: HTMLElement | null) => card?.scrollIntoView({ block: 'nearest' });

export function OwnLink({ account, keys }: { account: Account; keys: PublicKeys }) {
  const { isOpen, button } = useOpener();
  const address = { user: account.device.username, domain: account.domain };
  const link = contactLink(location.origin, { address, keys });
  return (
    <>
      <button type="button" className="button quiet aside" {...button}>
        <QrIcon size={18} />
        {accountText.contacts.link.title}
      </button>
      {isOpen && (
        <section className="card own-link" ref={reveal}>
          <h2>{account.address}</h2>
          <QrCode value={link} label={accountText.contacts.link.code} />
          <small>{accountText.contacts.link.lead}</small>
          <code>{link}</code>
          <CopyButton value={link} />
        </section>
      )}
    </>
  );
}
