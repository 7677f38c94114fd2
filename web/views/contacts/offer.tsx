import { formatAddress } from '../../../shared/base/address.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import { contactLink, readContactLink } from '../../../shared/call-keys/contact-link.ts';
import { Failure } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import { collectContactLink, pendingContact } from '../../features/account/tab.ts';
import { names } from '../../features/contacts/sections.ts';
import { hasChanged } from '../../phone/keys/contacts.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import { useAccountData } from '../common/use-account-data.ts';
import { usePendingLink } from '../common/use-pending-link.ts';
import { NameField, nameFor } from './parts.tsx';

/** The contact link with which this tab was opened, if any. */
export function ContactOffer({ account }: { account?: Account }) {
  const [link, drop] = usePendingLink(collectContactLink, pendingContact);
  if (!link) return null;
  const holder = readContactLink(link);
  if (!holder) return <FailureNotice failure={new Failure('bad_contact_link')} onDismiss={drop} />;
  if (account) return <VerifyContact key={link} account={account} holder={holder} onDone={drop} />;
  return (
    <Notice
      title={fill(accountText.contacts.offer.of, { address: formatAddress(holder.address) })}
      detail={accountText.contacts.offer.elsewhere}
      onDismiss={drop}
    >
      <CopyButton value={contactLink(location.origin, holder)} />
    </Notice>
  );
}

interface Props {
  account: Account;
  holder: Holder;
  name?: string;
  onDone(): void;
}

/** Anyone can make a link for any address, so opening one changes nothing until the person says so. */
export function VerifyContact({ account, holder, name, onDone }: Props) {
  const vault = useAccountData(account);
  if (!vault) return null;
  const address = formatAddress(holder.address);
  const differs = hasChanged(vault.contacts[address], holder);
  const saved = names.of(vault)[address];

  async function save(field: (name: string) => string) {
    await account.data.edit(
      { type: 'verify', address, keys: holder.keys },
      { type: 'name', address, name: nameFor(address, field('name'), saved) },
    );
    onDone();
  }

  return (
    <section className="card stack">
      <div className="stack tight">
        <h2>{accountText.contacts.offer.title}</h2>
        <p className="invited">{address}</p>
        <small>{accountText.contacts.offer.lead}</small>
      </div>
      {differs && <Notice warning {...accountText.contacts.offer.differs} />}
      <Form
        submit={differs ? accountText.contacts.offer.replace : accountText.contacts.offer.save}
        working={accountText.account.working}
        action={save}
      >
        <NameField value={name || saved} autoFocus={!differs} />
      </Form>
      <button type="button" className="button quiet aside" onClick={onDone}>
        {accountText.invitation.skip}
      </button>
    </section>
  );
}
