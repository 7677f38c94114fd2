import { CloudOff } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import type { AccountData } from '../features/contacts/account-data.ts';
import { text } from '../text/en.ts';

const words = text.account.unsaved;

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
          {words.title(count)}
        </strong>{' '}
        {trouble.code === 'vault_full' ? words.full : words.waiting}
      </p>
    </div>
  );
}
