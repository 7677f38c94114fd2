import { useEffect, useState } from 'react';
import { formatAddress } from '../../../shared/base/address.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import { contactLink, readContactLink } from '../../../shared/call-keys/contact-link.ts';
import { Failure } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import { collectContactLink, pendingContact } from '../../features/account/tab.ts';
import { names } from '../../features/contacts/sections.ts';
import { hasChanged } from '../../phone/keys/contacts.ts';
import { text } from '../../text/en.ts';
import { CopyButton } from '../common/copy-button.tsx';
import { Form } from '../common/form.tsx';
import { FailureNotice, Notice } from '../common/notice.tsx';
import { useAccountData } from '../common/use-account-data.ts';
import { NameField, nameFor } from './parts.tsx';

const words = text.contacts.offer;

/** The contact link with which this tab was opened, if any. It waits while the person signs in. */
export function ContactOffer({ account }: { account?: Account }) {
  const [link, setLink] = useState(collectContactLink);
  useEffect(() => {
    const collect = () => setLink(collectContactLink());
    addEventListener('hashchange', collect);
    return () => removeEventListener('hashchange', collect);
  }, []);
  function drop() {
    pendingContact.clear();
    setLink(undefined);
  }

  if (!link) return null;
  const holder = readContactLink(link);
  if (!holder) return <FailureNotice failure={new Failure('bad_contact_link')} onDismiss={drop} />;
  if (account) return <VerifyContact key={link} account={account} holder={holder} onDone={drop} />;
  return (
    <Notice title={words.of(formatAddress(holder.address))} detail={words.elsewhere} onDismiss={drop}>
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
        <h2>{words.title}</h2>
        <p className="invited">{address}</p>
        <small>{words.lead}</small>
      </div>
      {differs && <Notice warning {...words.differs} />}
      <Form submit={differs ? words.replace : words.save} working={text.account.working} action={save}>
        <NameField value={name || saved} autoFocus={!differs} />
      </Form>
      <button type="button" className="button quiet aside" onClick={onDone}>
        {text.invitation.skip}
      </button>
    </section>
  );
}
