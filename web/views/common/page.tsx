import type { ReactNode } from 'react';
import { text } from '../../text/en.ts';

/** The tilde with which every sealed ID begins. */
export function Tilde() {
  return (
    <svg className="tilde" viewBox="0 0 32 32" aria-hidden="true">
      <path d="M7 18c2-5.5 5.5-5.5 9-2s7 3.5 9-2" />
    </svg>
  );
}

interface Props {
  /** Beside the logo. */
  tools?: ReactNode;
  /** Under the header, above whatever the page shows. */
  banners?: ReactNode;
  footer?: string;
  wide?: boolean;
  children: ReactNode;
}

export function Page({ tools, banners, footer = text.tagline, wide, children }: Props) {
  return (
    <div className="page">
      <header>
        <span className="logo">
          <Tilde />
          {text.product}
        </span>
        {tools}
      </header>
      <main className={wide ? 'wide' : undefined}>
        {banners && <div className="banners">{banners}</div>}
        {children}
      </main>
      <footer>{footer}</footer>
    </div>
  );
}
