import { Plus, ShieldCheck, Trash2, Users, X } from 'lucide-react';
import { useState } from 'react';
import { callScreening, names } from '../../features/contacts/sections.ts';
import { trustIn } from '../../phone/keys/contacts.ts';
import { accountText } from '../../text/account-text.ts';
import { initialOf } from '../common/contact-name.ts';
import { Item, useOpener } from '../common/disclosure.tsx';
import { Field } from '../common/fields.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAccountData } from '../common/use-account-data.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { AddContact } from './add-contact.tsx';
import { OwnLink } from './own-link.tsx';
import { BlockButton, CallButton, Empty, type ListProps, NameForm } from './parts.tsx';

/** A list that is longer can be searched. */
const AT_A_GLANCE = 8;

export function Contacts(props: ScreenProps) {
  const vault = useAccountData(props.account);
  const adding = useOpener();
  return (
    <>
      <div className="title">
        <h1>{accountText.contacts.title}</h1>
        <button type="button" className="button" {...adding.button}>
          {adding.isOpen ? <X size={18} /> : <Plus size={18} />}
          {adding.isOpen ? accountText.account.cancel : accountText.contacts.add}
        </button>
      </div>
      {adding.isOpen && <AddContact account={props.account} onDone={adding.close} />}
      {vault && <Lists {...props} vault={vault} />}
      {vault && <OwnLink account={props.account} keys={vault.keys.public} />}
    </>
  );
}

function Lists(props: ListProps) {
  const [query, setQuery] = useState('');
  const named = names.of(props.vault);
  const all = Object.keys({ ...props.vault.contacts, ...named });
  if (all.length === 0) return <Empty icon={Users} {...accountText.contacts.empty} />;

  const labelOf = (address: string) => `${named[address] ?? ''} ${address}`;
  const found = all
    .filter((address) => labelOf(address).toLowerCase().includes(query.trim().toLowerCase()))
    .sort((a, b) => labelOf(a).localeCompare(labelOf(b)));
  const [saved, others] = [found.filter((one) => named[one]), found.filter((one) => !named[one])];
  const listOf = (addresses: string[]) => (
    <ul className="card list">
      {addresses.map((address) => (
        <Contact key={address} {...props} address={address} name={named[address]} />
      ))}
    </ul>
  );
  return (
    <>
      {(all.length > AT_A_GLANCE || query) && (
        <Field
          label={accountText.contacts.search}
          type="search"
          autoComplete="off"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
      )}
      {found.length === 0 && <p className="muted centred">{accountText.contacts.noMatch}</p>}
      {saved.length > 0 && listOf(saved)}
      {others.length > 0 && (
        <>
          <div className="subtitle">
            <h2>{accountText.contacts.others.title}</h2>
            <small>{accountText.contacts.others.detail}</small>
          </div>
          {listOf(others)}
        </>
      )}
    </>
  );
}

function Contact({ address, name, ...props }: ListProps & { address: string; name: string | undefined }) {
  const { account, vault } = props;
  const { attempt, notice } = useAttempt();
  const pin = vault.contacts[address];
  const title = name ?? address;
  const detail = (
    <>
      {callScreening.of(vault).blocked.includes(address) && (
        <span className="chip seen">{accountText.contacts.blocked}</span>
      )}
      {pin?.verified && (
        <ShieldCheck size={14} className="verified" role="img" aria-label={accountText.trust.verified} />
      )}
      {name && <span>{address}</span>}
    </>
  );
  return (
    <Item
      portrait={initialOf(title)}
      title={title}
      detail={detail}
      action={<CallButton {...props} address={address} name={title} />}
    >
      {(close) => (
        <>
          <small>{accountText.contacts.key[trustIn(pin)]}</small>
          <NameForm account={account} address={address} name={name} onSaved={close} />
          <div className="actions">
            <BlockButton {...props} whom={address} />
            <button
              type="button"
              className="button quiet"
              onClick={() => attempt(account.data.edit({ type: 'forget', address }))}
            >
              <Trash2 size={16} />
              {pin ? accountText.contacts.forget : accountText.contacts.remove}
            </button>
            {notice}
          </div>
        </>
      )}
    </Item>
  );
}
