import { Monitor, Phone as PhoneIcon, Trash2 } from 'lucide-react';
import { useCallback, useEffect, useState, useSyncExternalStore } from 'react';
import type { OwnDevice } from '../../../shared/api/account.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import { listDevices } from '../../features/account/device-names.ts';
import { removeBrowser, removePhone } from '../../features/account/security.ts';
import { deviceNames } from '../../features/contacts/sections.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatDate } from '../../text/text.ts';
import { Item } from '../common/disclosure.tsx';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import { useAccountData } from '../common/use-account-data.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { NameField } from '../contacts/parts.tsx';
import { CurrentPassword } from './current-password.tsx';

const WHEN = { dateStyle: 'medium', timeStyle: 'short' } as const;

/** Fetched only when asked for: a request on opening the settings would show the home that they were opened. */
export function Devices({ account }: { account: Account }) {
  const vault = useAccountData(account);
  const [devices, setDevices] = useState<OwnDevice[] | Failure>([]);
  const load = useCallback(() => listDevices(account).catch(failureOf).then(setDevices), [account]);
  useEffect(() => void load(), [load]);
  const named = vault ? deviceNames.of(vault) : {};
  if (devices instanceof Failure) return <FailureNotice failure={devices} />;
  return (
    <ul className="list" aria-label={accountText.account.devices.title}>
      {devices.map((device) => (
        <Device
          key={device.id}
          account={account}
          device={device}
          name={named[device.id]}
          listed={devices.map(({ id }) => id)}
          onGone={load}
        />
      ))}
    </ul>
  );
}

interface Props {
  account: Account;
  device: OwnDevice;
  name: string | undefined;
  listed: string[];
  onGone(): Promise<void>;
}

function Device({ account, device: { id, kind, created, current }, name, listed, onGone }: Props) {
  const rename = (typed: string) =>
    account.data.edit({ type: 'device', id, name: typed.trim() || undefined });
  return (
    <Item
      portrait={kind === 'phone' ? <PhoneIcon size={18} /> : <Monitor size={18} />}
      // Two browsers of one make have one name, so each also shows the start of its id.
      title={`${name || accountText.account.devices.unnamed[kind]} (${id.slice(0, 4).toUpperCase()})`}
      detail={
        current
          ? accountText.account.devices.current
          : fill(accountText.account.devices.added, { date: formatDate(created, WHEN) })
      }
    >
      {(close) => (
        <>
          <Form
            inline
            submit={accountText.account.save}
            working={accountText.account.working}
            action={(field) => rename(field('name')).then(close)}
          >
            <NameField value={name} />
          </Form>
          {!current && <Removal account={account} id={id} kind={kind} listed={listed} onGone={onGone} />}
        </>
      )}
    </Item>
  );
}

/** Removing a browser opens the account anew, which would end a call. */
function Removal({
  account,
  id,
  kind,
  listed,
  onGone,
}: Pick<Props, 'account' | 'listed' | 'onGone'> & Pick<OwnDevice, 'id' | 'kind'>) {
  const words = accountText.account.devices;
  const [asking, setAsking] = useState(false);
  const remove = (password: string) =>
    kind === 'phone'
      ? removePhone(account, id, password).then(onGone)
      : removeBrowser(account, id, password, listed);
  if (!asking) {
    return (
      <div className="actions">
        <button type="button" className="button quiet" onClick={() => setAsking(true)}>
          <Trash2 size={16} />
          {words.revoke}
        </button>
      </div>
    );
  }
  if (kind === 'browser' && !account.phone.calls.isIdle) return <p className="muted">{words.inCall}</p>;
  return (
    <Form
      danger
      submit={words.revoke}
      working={accountText.account.working}
      action={(field) => remove(field('current'))}
    >
      <small>{kind === 'phone' ? words.phoneWarning : words.browserWarning}</small>
      <CurrentPassword />
    </Form>
  );
}

/** For every screen. */
export function NewSignIn({ account: { signIns } }: { account: Account }) {
  const { signIn } = useSyncExternalStore(signIns.subscribe, () => signIns.state);
  const { attempt, notice } = useAttempt();
  if (!signIn) return null;
  return (
    <Notice
      warning
      {...fill(accountText.account.devices.signIn, { time: formatDate(signIn, WHEN) })}
      onDismiss={() => attempt(signIns.dismiss())}
    >
      {notice}
    </Notice>
  );
}
