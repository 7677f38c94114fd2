import { type ReactNode, useRef, useState } from 'react';

/** A button that opens something beneath it. `close` gives the focus back, so a keyboard keeps its place. */
export function useOpener() {
  const [isOpen, setOpen] = useState(false);
  const ref = useRef<HTMLButtonElement>(null);
  function close() {
    setOpen(false);
    ref.current?.focus();
  }
  return { isOpen, close, button: { ref, 'aria-expanded': isOpen, onClick: () => setOpen(!isOpen) } };
}

interface Props {
  /** A letter or an icon. */
  portrait: ReactNode;
  title: string;
  detail: ReactNode;
  alarming?: boolean;
  /** Beside the row. */
  action?: ReactNode;
  children(close: () => void): ReactNode;
}

/** A row of a list, which opens to show what can be done with it. */
export function Item({ portrait, title, detail, alarming, action, children }: Props) {
  const { isOpen, close, button } = useOpener();
  return (
    <li className="item" data-alarming={alarming || undefined}>
      <button type="button" className="summary" {...button}>
        <span className="avatar" aria-hidden="true">
          {portrait}
        </span>
        <strong>{title}</strong> <small>{detail}</small>
      </button>
      {action}
      {isOpen && <div className="more stack tight">{children(close)}</div>}
    </li>
  );
}
