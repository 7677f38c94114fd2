import { CloudOff } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import type { AccountData } from '../features/contacts/account-data.ts';
import { accountText } from '../text/account-text.ts';
import { fill } from '../text/text.ts';

/** Says, on every screen, that some of what it shows has not reached the home. */
export function Unsaved({ data }: { data: AccountData }) {
  const trouble = useSyncExternalStore(data.subscribe, () => data.trouble);
  const count = useSyncExternalStore(data.subscribe, () => data.unsaved.length);
  if (!trouble) return null;
  return (
    <div className="notice warning" aria-live="polite">
      <p>
        <strong>
          <CloudOff size={18} />
          {fill(accountText.account.unsaved.title, { count })}
        </strong>{' '}
        {trouble.code === 'vault_full'
          ? accountText.account.unsaved.full
          : accountText.account.unsaved.waiting}
      </p>
    </div>
  );
}
