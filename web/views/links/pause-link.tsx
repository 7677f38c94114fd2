import { useState } from 'react';
import type { LinkManager } from '../../features/links/link-manager.ts';
import type { PeerLink } from '../../phone/call/call-state.ts';
import { links } from '../../text/en-links.ts';
import { SaveButton } from '../common/notice.tsx';

const words = links.call;

/** Beside a guest's call, and after it: whoever is being abused should not have to look for the link. */
export function PauseLink({ data, link: { alias, label } }: { data: LinkManager; link: PeerLink }) {
  const [paused, setPaused] = useState(false);
  return (
    <div className="row pause-link">
      <p className="muted" aria-live="polite">
        {paused ? words.paused(label) : words.abused(label)}
      </p>
      {!paused && (
        <SaveButton label={words.pause} save={() => data.pause(alias, true).then(() => setPaused(true))} />
      )}
    </div>
  );
}
