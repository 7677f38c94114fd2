import type { RelayLack } from '../phone/relay/path.ts';
import { text } from '../text/en.ts';
import { Notice } from './notice.tsx';

/** "Hang up" is the other answer. */
export function DirectQuestion({ lack, onAgree }: { lack: RelayLack; onAgree(): void }) {
  return (
    <Notice warning title={text.direct.lack[lack]} detail={text.direct.question}>
      <button type="button" className="button" onClick={onAgree}>
        {text.direct.agree}
      </button>
    </Notice>
  );
}
