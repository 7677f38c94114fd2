import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Failure } from '../../base/failure.ts';
import { failureText } from '../../text/account-text.ts';
import { text } from '../../text/text.ts';
import { AccountPage } from './account-page.tsx';
import { useLanguage } from './language-picker.tsx';

/** A failure that leaves nothing else to show. An installed app has no button of the browser's to reload it. */
export function Obstacle({ failure, children }: { failure: Failure; children?: ReactNode }) {
  useLanguage();
  const { title, detail } = failureText(failure.code);
  return (
    <AccountPage>
      <section className="card stack">
        <TriangleAlert className="obstacle-icon" />
        <div className="stack tight" role="alert">
          <h1>{title}</h1>
          <p className="muted">{detail}</p>
        </div>
        {children ?? (
          <button type="button" className="button primary" onClick={() => location.reload()}>
            {text.retry}
          </button>
        )}
      </section>
    </AccountPage>
  );
}
