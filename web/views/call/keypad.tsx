import { Grip } from 'lucide-react';
import { type KeyboardEvent, useId, useState } from 'react';
import { KEYS, type Key, type Keypad } from '../../phone/media/keypad.ts';
import { accountText } from '../../text/account-text.ts';

const SHOWN = 16;

/** While the focus is in it, the keyboard's digits are its keys too. */
export function KeypadPanel({ keypad }: { keypad: Keypad }) {
  const id = useId();
  const [open, setOpen] = useState(false);
  const [sent, setSent] = useState('');

  const names: Partial<Record<Key, string>> = {
    '*': accountText.interop.keypad.star,
    '#': accountText.interop.keypad.hash,
  };

  function press(key: Key) {
    if (keypad.press(key)) setSent((before) => (before + key).slice(-SHOWN));
  }

  function type(event: KeyboardEvent) {
    const key = KEYS.find((candidate) => candidate === event.key);
    if (!open || !key || event.repeat || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    press(key);
  }

  return (
    <fieldset className="keypad" aria-label={accountText.interop.keypad.title} onKeyDown={type}>
      <button
        type="button"
        className="button quiet"
        aria-expanded={open}
        aria-controls={id}
        onClick={() => setOpen(!open)}
      >
        <Grip size={18} />
        {accountText.interop.keypad.title}
      </button>
      <div id={id} hidden={!open}>
        <p role="log" aria-label={accountText.interop.keypad.sent}>
          {sent}
        </p>
        <div className="grid" data-repeats dir="ltr">
          {KEYS.map((key) => (
            <button key={key} type="button" aria-label={names[key]} onClick={() => press(key)}>
              {key}
            </button>
          ))}
        </div>
        <small>{accountText.interop.keypad.caveat}</small>
      </div>
    </fieldset>
  );
}
