import { type Message, text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';

const bringIntoView = (buttons: HTMLElement | null) => buttons?.scrollIntoView({ block: 'center' });

/** A question of the other side's. It takes no focus, so that a key meant for a text cannot answer it. */
export function Consent({ onAnswer, ...message }: Message & { onAnswer(allowed: boolean): void }) {
  return (
    <Notice {...message}>
      <div className="actions" ref={bringIntoView}>
        <button type="button" className="button primary" onClick={() => onAnswer(true)}>
          {text.group.allow}
        </button>
        <button type="button" className="button" onClick={() => onAnswer(false)}>
          {text.group.refuse}
        </button>
      </div>
    </Notice>
  );
}
