import type { MouseEvent, ReactNode } from 'react';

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
  footer?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

/**
 * The second half of a double click would undo the first, or hit whatever the first has brought under the pointer.
 * A control with `data-repeats` takes it: a keypad's key, or "Mute" while the person can be heard.
 */
function ignoreSecondClick(event: MouseEvent): void {
  const control = (event.target as Element).closest('button, summary, label, [type=checkbox]');
  if (event.detail < 2 || !control || control.closest('[data-repeats=true]')) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Page({ tools, banners, footer, wide, children }: Props) {
  return (
    <div className="page" onClickCapture={ignoreSecondClick}>
      <header>
        <span className="logo">
          <Tilde />
          <span>Sotto</span>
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
