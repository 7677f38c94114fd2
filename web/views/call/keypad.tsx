import { Grip } from 'lucide-react';
import { type KeyboardEvent, useId, useState } from 'react';
import { KEYS, type Key, type Keypad } from '../../phone/media/keypad.ts';
import { interop } from '../../text/en-interop.ts';

const words = interop.keypad;
const SHOWN = 16;

/** While the focus is in it, the keyboard's digits are its keys too. */
export function KeypadPanel({ keypad }: { keypad: Keypad }) {
  const id = useId();
  const [open, setOpen] = useState(false);
  const [sent, setSent] = useState('');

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
    <fieldset className="keypad" aria-label={words.title} onKeyDown={type}>
      <button
        type="button"
        className="button quiet"
        aria-expanded={open}
        aria-controls={id}
        onClick={() => setOpen(!open)}
      >
        <Grip size={18} />
        {words.title}
      </button>
      <div id={id} hidden={!open}>
        <p role="log" aria-label={words.sent}>
          {sent}
        </p>
        <div className="grid">
          {KEYS.map((key) => (
            <button key={key} type="button" aria-label={words.names[key]} onClick={() => press(key)}>
              {key}
            </button>
          ))}
        </div>
        <small>{words.caveat}</small>
      </div>
    </fieldset>
  );
}
