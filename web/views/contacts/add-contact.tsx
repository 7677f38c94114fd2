import { useState } from 'react';
import { formatAddress, readAddress } from '../../../shared/base/address.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import { isContactLink, readContactLink } from '../../../shared/call-keys/contact-link.ts';
import { Failure } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import { names } from '../../features/contacts/sections.ts';
import { accountText } from '../../text/account-text.ts';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { VerifyContact } from './offer.tsx';
import { NameField, nameFor } from './parts.tsx';

/** It looks nobody up: no server learns that a contact was added, let alone at which domain. */
export function AddContact({ account, onDone }: { account: Account; onDone(): void }) {
  const [offer, setOffer] = useState<{ holder: Holder; name: string }>();

  async function add(field: (name: string) => string) {
    if (isContactLink(field('whom'))) {
      const holder = readContactLink(field('whom'));
      if (!holder) throw new Failure('bad_contact_link');
      return setOffer({ holder, name: field('name') });
    }
    const typed = readAddress(field('whom'), account.domain);
    if (!typed) throw new Failure('bad_address');
    const address = formatAddress(typed);
    const saved = names.of(await account.data.read())[address];
    await account.data.edit({ type: 'name', address, name: nameFor(address, field('name'), saved) });
    onDone();
  }

  if (offer) return <VerifyContact account={account} {...offer} onDone={onDone} />;
  return (
    <section className="card">
      <Form submit={accountText.contacts.save} working={accountText.account.working} action={add}>
        <Field
          label={accountText.contacts.whom}
          name="whom"
          placeholder={accountText.dial.placeholder}
          inputMode="email"
          autoComplete="off"
          autoFocus
        />
        <NameField />
      </Form>
    </section>
  );
}
