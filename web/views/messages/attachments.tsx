import { Play } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { safeName } from '../../../shared/files/names.ts';
import type { Received } from '../../features/messages/conversations.ts';
import type { Inbox } from '../../features/messages/inbox.ts';
import { accountText } from '../../text/account-text.ts';
import { FileName, SaveFile, VoicePlayer } from '../common/files.tsx';
import { useAttempt } from '../common/use-attempt.tsx';

/** Nothing is fetched until the reader asks. Fetched together, two messages would show the home that they have one sender. */
export function Attachments({ inbox, message }: { inbox: Inbox; message: Received }) {
  const words = accountText.messages;
  const { attempt, notice } = useAttempt();
  const [share, setShare] = useState<number>();
  const [playing, setPlaying] = useState<Record<number, Blob | undefined>>({});
  const fetching = useRef<Promise<Blob[]>>(undefined);
  const [closed] = useState(() => new AbortController());
  useEffect(() => () => closed.abort(), [closed]);

  async function load(index: number): Promise<Blob | undefined> {
    if (!fetching.current) {
      setShare(0);
      fetching.current = inbox
        .attachmentsOf(message, closed.signal, setShare)
        .finally(() => setShare(undefined));
      attempt(fetching.current);
    }
    const contents = await fetching.current.catch(() => {
      fetching.current = undefined;
    });
    return contents?.[index];
  }

  return (
    <>
      <ul className="files">
        {message.attachments.map((attachment, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two files can have one name, and they never move
          <li key={index}>
            <p>
              <FileName name={safeName(attachment.name)} size={attachment.size} />
            </p>
            {playing[index] && <VoicePlayer autoPlay content={playing[index]} />}
            {attachment.voice && !playing[index] && (
              <button
                type="button"
                className="button"
                onClick={async () => setPlaying({ ...playing, [index]: await load(index) })}
              >
                <Play size={18} />
                {words.play}
              </button>
            )}
            <SaveFile name={attachment.name} load={() => load(index)} />
          </li>
        ))}
      </ul>
      {share !== undefined && <progress value={share || undefined} aria-label={accountText.links.loading} />}
      {notice}
      {message.attachments.some(({ voice }) => !voice) && <small>{words.hostile}</small>}
    </>
  );
}
