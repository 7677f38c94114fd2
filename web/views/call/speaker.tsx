import { useEffect, useRef } from 'react';
import { devices } from '../../phone/media/devices.ts';
import { useDevices } from './devices.tsx';

/** Plays on the chosen speaker or, if that is gone during a call, on none. */
export function Speaker({ stream }: { stream?: MediaStream }) {
  const element = useRef<HTMLAudioElement>(null);
  const { speakerLost } = useDevices();
  const sink = devices.idOf('speaker') ?? '';
  const playing = stream !== undefined;
  useEffect(() => {
    if (element.current) element.current.srcObject = stream ?? null;
  }, [stream]);
  useEffect(() => {
    const audio = element.current;
    // Where the browser cannot choose a speaker, it lists none, and both are empty or missing.
    if (playing && audio && (audio.sinkId ?? '') !== sink)
      audio.setSinkId(sink).catch(() => devices.loseSpeaker());
  }, [sink, playing]);
  return <audio ref={element} autoPlay muted={speakerLost} />;
}
