import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Failure } from '../../base/failure.ts';
import { text } from '../../text/en.ts';
import { Page } from './page.tsx';

/** A failure that leaves nothing else to show. An installed app has no button of the browser's to reload it. */
export function Obstacle({ failure, children }: { failure: Failure; children?: ReactNode }) {
  const { title, detail } = text.failures[failure.code];
  return (
    <Page>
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
    </Page>
  );
}
