import { useCallback, useEffect, useRef, useState } from 'react';
import { devices } from '../../phone/media/devices.ts';
import { text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';
import { useDevices } from './devices.tsx';

const needsTap = (error: unknown) => (error as Error).name === 'NotAllowedError';

/** Plays on the chosen speaker or, if that is gone during a call, on none. */
export function Speaker({ stream }: { stream?: MediaStream }) {
  const element = useRef<HTMLAudioElement>(null);
  const { speakerLost } = useDevices();
  const [blocked, setBlocked] = useState(false);
  const sink = devices.idOf('speaker') ?? '';

  const play = useCallback(() => {
    const audio = element.current;
    if (!audio || !stream) return;
    setBlocked(false);
    audio.play().catch((error) => needsTap(error) && setBlocked(true));
    // Where the browser cannot choose a speaker, it lists none, and both are empty or missing.
    if ((audio.sinkId ?? '') === sink) return;
    audio.setSinkId(sink).catch((error) => {
      if (!needsTap(error)) devices.loseSpeaker();
      // Safari changes the speaker only during a tap. If the person chose none, the default is the right one anyway.
      else if (devices.state.chosen.speaker) setBlocked(true);
    });
  }, [stream, sink]);

  useEffect(() => {
    if (element.current) element.current.srcObject = stream ?? null;
  }, [stream]);
  useEffect(play, [play]);

  // An iPhone pauses the sound for a telephone call, or when the earphones come out. Only a tap may start it again.
  return (
    <>
      <audio
        ref={element}
        autoPlay
        muted={speakerLost || blocked}
        onPause={({ currentTarget }) =>
          currentTarget.srcObject === stream && stream.active && setBlocked(true)
        }
      />
      {blocked && stream && (
        <div className="sound-blocked">
          <Notice warning {...text.devices.soundBlocked}>
            <button type="button" className="button" onClick={play}>
              {text.devices.play}
            </button>
          </Notice>
        </div>
      )}
    </>
  );
}
