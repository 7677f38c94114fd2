import { useState } from 'react';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { PeerLink } from '../../phone/call/call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { SaveButton } from '../common/failure-notice.tsx';

/** Beside a guest's call, and after it: whoever is being abused should not have to look for the link. */
export function PauseLink({ data, link: { alias, label } }: { data: LinkManager; link: PeerLink }) {
  const [paused, setPaused] = useState(false);
  return (
    <div className="row pause-link">
      <p className="muted" aria-live="polite">
        {paused
          ? fill(accountText.links.call.paused, { label })
          : fill(accountText.links.call.abused, { label })}
      </p>
      {!paused && (
        <SaveButton
          label={accountText.links.call.pause}
          save={() => data.pause(alias, true).then(() => setPaused(true))}
        />
      )}
    </div>
  );
}
