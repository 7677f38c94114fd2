/** The small parts that the cards of the Links screen share. */

import { Plus, X } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { accountText } from '../../text/account-text.ts';
import type { Message } from '../../text/text.ts';
import { useOpener } from '../common/disclosure.tsx';
import { SaveButton } from '../common/failure-notice.tsx';
import { Notice } from '../common/notice.tsx';

/** Takes the focus into what has just opened. */
const enter = (panel: HTMLElement | null) =>
  panel?.querySelector<HTMLElement>('input, select, button')?.focus();

/** A button, and below it the form for adding something. */
export function Adder({ label, children }: { label: string; children(close: () => void): ReactNode }) {
  const { isOpen, close, button } = useOpener();
  return (
    <>
      <AddButton {...button}>{label}</AddButton>
      {isOpen && (
        <div className="inset stack tight" ref={enter}>
          {children(close)}
          <button type="button" className="button quiet" onClick={close}>
            {accountText.links.cancel}
          </button>
        </div>
      )}
    </>
  );
}

/** Its contents exist only while it is open. */
export function Expander({ label, children }: { label: string; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="messages" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{label}</summary>
      {isOpen && <div className="stack tight">{children}</div>}
    </details>
  );
}

/** For a row of a form. */
export function RemoveButton({ label, onClick }: { label: string; onClick(): void }) {
  return (
    <button type="button" className="button quiet icon" aria-label={label} onClick={onClick}>
      <X size={18} />
    </button>
  );
}

export function AddButton({ children, ...button }: ComponentProps<'button'>) {
  return (
    <button type="button" className="button adder" {...button}>
      <Plus size={18} />
      {children}
    </button>
  );
}

interface ConfirmProps {
  label: string;
  question: Message;
  yes: string;
  act(): Promise<void>;
  /** A choice that goes with the answer. */
  children?: ReactNode;
}

/** For what has grave effects. "Cancel" comes before the answer, which so never takes the focus. */
export function Confirm({ label, question, yes, act, children }: ConfirmProps) {
  const { isOpen, close, button } = useOpener();
  return (
    <>
      <button type="button" className="button quiet" {...button}>
        {label}
      </button>
      {isOpen && (
        <div className="question" ref={enter}>
          <Notice warning {...question}>
            {children}
            <div className="buttons">
              <button type="button" className="button" onClick={close}>
                {accountText.links.cancel}
              </button>
              <SaveButton label={yes} save={() => act().then(close)} />
            </div>
          </Notice>
        </div>
      )}
    </>
  );
}

export function Select({ label, ...select }: { label: string } & ComponentProps<'select'>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...select} />
    </div>
  );
}

/** It takes the focus if the button that was pressed goes away, so a keyboard keeps its place. */
export function Card({ title, children }: { title: string; children: ReactNode }) {
  const id = useId();
  const [card, pressed] = [useRef<HTMLElement>(null), useRef<Element>(null)];
  useEffect(() => {
    if (!pressed.current || pressed.current.isConnected) return;
    pressed.current = null;
    if (document.activeElement === document.body) card.current?.focus({ preventScroll: true });
  });
  return (
    <section
      className="card links stack tight"
      aria-labelledby={id}
      tabIndex={-1}
      ref={card}
      onClickCapture={() => {
        pressed.current = document.activeElement;
      }}
    >
      <h2 id={id}>{title}</h2>
      {children}
    </section>
  );
}
