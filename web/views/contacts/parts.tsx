/** What the lists of contacts and of calls have in common. */

import { Ban, type LucideIcon, Phone as PhoneIcon } from 'lucide-react';
import { readAddress } from '../../../shared/base/address.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { Account } from '../../features/account/account.ts';
import { callScreening } from '../../features/contacts/sections.ts';
import { accountText } from '../../text/account-text.ts';
import type { Message } from '../../text/text.ts';
import { fill } from '../../text/text.ts';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAttempt } from '../common/use-attempt.tsx';

export interface ListProps extends ScreenProps {
  vault: VaultContents;
}

/** If no name is typed, a contact keeps the one that is `saved`, or else goes by their user ID. */
export const nameFor = (address: string, typed: string, saved?: string): string =>
  typed.trim() || saved || (address.split('@')[0] as string);

export function NameField({ value, autoFocus }: { value?: string; autoFocus?: boolean }) {
  return (
    <Field
      label={accountText.contacts.name}
      name="name"
      maxLength={CLIENT_LIMITS.nameLength}
      autoComplete="off"
      autoCapitalize="words"
      defaultValue={value}
      autoFocus={autoFocus}
    />
  );
}

export function NameForm(props: { account: Account; address: string; name?: string; onSaved(): void }) {
  const { account, address, name, onSaved } = props;
  async function save(field: (name: string) => string) {
    await account.data.edit({ type: 'name', address, name: nameFor(address, field('name')) });
    onSaved();
  }
  return (
    <Form
      inline
      submit={name ? accountText.account.save : accountText.contacts.save}
      working={accountText.account.working}
      action={save}
    >
      <NameField value={name} />
    </Form>
  );
}

/** Always end to end: a call without that layer is a choice made in the dialler. */
export function CallButton({
  account,
  state,
  address,
  name,
}: ScreenProps & { address: string; name: string }) {
  const target = readAddress(address, account.domain);
  const free = state.homeConnection.status === 'ready' && account.phone.calls.isIdle;
  return (
    <button
      type="button"
      className="button icon soft"
      aria-label={fill(accountText.contacts.call, { name })}
      disabled={!free || !target}
      onClick={() => target && account.phone.dial(target, true)}
    >
      <PhoneIcon size={18} />
    </button>
  );
}

export function BlockButton({
  account,
  vault,
  whom,
  label = accountText.contacts.block,
}: ListProps & { whom: string; label?: string }) {
  const { attempt, notice } = useAttempt();
  const on = !callScreening.of(vault).blocked.includes(whom);
  return (
    <>
      <button
        type="button"
        className="button quiet"
        onClick={() => attempt(account.data.edit({ type: 'block', whom, on }))}
      >
        <Ban size={16} />
        {on ? label : accountText.contacts.unblock}
      </button>
      {notice}
    </>
  );
}

export function Empty({ icon: Icon, title, detail }: Message & { icon: LucideIcon }) {
  return (
    <section className="card empty">
      <span className="avatar">
        <Icon size={26} />
      </span>
      <h2>{title}</h2>
      <p className="muted">{detail}</p>
    </section>
  );
}
