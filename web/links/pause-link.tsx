import { useState } from 'react';
import type { PeerLink } from '../phone/call-state.ts';
import { links } from '../text/en-links.ts';
import { SaveButton } from '../views/notice.tsx';
import type { LinkBook } from './book.ts';

const words = links.call;

/** Beside a guest's call, and after it: whoever is being abused should not have to look for the link. */
export function PauseLink({ book, link: { alias, label } }: { book: LinkBook; link: PeerLink }) {
  const [paused, setPaused] = useState(false);
  return (
    <div className="row pause-link">
      <p className="muted" aria-live="polite">
        {paused ? words.paused(label) : words.abused(label)}
      </p>
      {!paused && (
        <SaveButton label={words.pause} save={() => book.pause(alias, true).then(() => setPaused(true))} />
      )}
    </div>
  );
}
