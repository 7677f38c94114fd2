import type { ReactNode } from 'react';
import { text } from '../text/en.ts';

/** The tilde with which every sealed ID begins. */
export function Tilde() {
  return (
    <svg className="tilde" viewBox="0 0 32 32" aria-hidden="true">
      <path d="M7 18c2-5.5 5.5-5.5 9-2s7 3.5 9-2" />
    </svg>
  );
}

interface Props {
  /** Beside the logo. Pages without it are those before the phone, and show the tagline. */
  tools?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function Page({ tools, wide, children }: Props) {
  return (
    <div className="page">
      <header>
        <span className="logo">
          <Tilde />
          {text.product}
        </span>
        {tools}
      </header>
      <main className={wide ? 'wide' : undefined}>{children}</main>
      <footer>{tools ? text.dial.keepOpen : text.tagline}</footer>
    </div>
  );
}
