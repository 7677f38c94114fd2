import { Settings2 } from 'lucide-react';
import { useEffect, useRef, useState, useSyncExternalStore } from 'react';
import type { Account } from '../account/account.ts';
import { playTone } from '../phone/media/tones.ts';
import type { PhoneState } from '../phone/phone.ts';
import { text } from '../text/en.ts';
import { CallPanel } from './call-panel.tsx';
import { Dialler } from './dialler.tsx';
import { ExposurePanel } from './exposure-panel.tsx';
import { Page } from './page.tsx';
import { Settings } from './settings.tsx';

export function PhoneScreen({ account }: { account: Account }) {
  const { phone } = account;
  const state = useSyncExternalStore(phone.subscribe, () => phone.state);
  const [inSettings, setInSettings] = useState(false);
  const [typed, setTyped] = useState('');
  const call = state.call?.phase === 'ended' ? undefined : state.call;
  const status = statusOf(state);
  useRinging(status);

  // A call takes the screen, and leaves it to the dialler, which says how it ended.
  if (call && inSettings) setInSettings(false);

  const tools = (
    <>
      <span role="status" className="status" data-status={status}>
        {text.status[status]}
      </span>
      {!call && (
        <button
          type="button"
          className="button quiet icon"
          aria-label={text.settings.title}
          aria-expanded={inSettings}
          onClick={() => setInSettings(!inSettings)}
        >
          <Settings2 size={20} />
        </button>
      )}
    </>
  );

  return (
    <Page tools={tools} footer={call ? '' : text.dial.keepOpen} wide={call !== undefined}>
      {call ? (
        <>
          <CallPanel call={call} phone={phone} />
          <ExposurePanel call={call} home={account.domain} onCompared={() => phone.markCompared()} />
        </>
      ) : inSettings ? (
        <Settings account={account} state={state} onDone={() => setInSettings(false)} />
      ) : (
        <Dialler account={account} state={state} typed={typed} onType={setTyped} />
      )}
      <Speaker stream={state.remote} />
    </Page>
  );
}

type Status = keyof typeof text.status;

function statusOf({ call, line }: PhoneState): Status {
  if (call && call.phase !== 'ended') {
    return call.phase === 'ringing' && call.direction === 'incoming' ? 'incoming' : call.phase;
  }
  if (line.status !== 'down') return line.status;
  return line.failure.code === 'server_unreachable' ? 'reconnecting' : 'offline';
}

/** The title is for a tab that may not play sound yet. It names nobody: browsers keep titles in their history. */
function useRinging(status: Status): void {
  useEffect(() => {
    if (status === 'ringing') return playTone('ringback');
    if (status !== 'incoming') return;
    const stop = playTone('ring');
    document.title = text.status.incoming;
    return () => {
      stop();
      document.title = text.product;
    };
  }, [status]);
}

function Speaker({ stream }: { stream?: MediaStream }) {
  const element = useRef<HTMLAudioElement>(null);
  useEffect(() => {
    if (element.current) element.current.srcObject = stream ?? null;
  }, [stream]);
  // biome-ignore lint/a11y/useMediaCaption: a live call has no captions
  return <audio ref={element} autoPlay />;
}
