import { EyeOff, Maximize } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { Picture } from '../../phone/media/video.ts';
import { callText } from '../../text/en-call.ts';

const words = callText.video;

/** The first that there is fills the stage, and the others lie on it. */
const ORDER = ['there screen', 'there camera', 'here camera', 'here screen'];
const nameOf = ({ side, kind }: Picture) => `${side} ${kind}`;

export function Fixture({ pictures }: { pictures: Picture[] }) {
  const stage = useRef<HTMLDivElement>(null);
  const [hidden, setHidden] = useState(false);
  if (pictures.length === 0) return null;
  const theirs = pictures.some(({ side }) => side === 'there');
  const shown = ORDER.flatMap((name) => pictures.filter((picture) => nameOf(picture) === name)).filter(
    ({ side }) => side === 'here' || !hidden,
  );
  const toggleFullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : stage.current?.requestFullscreen();

  return (
    <div className="stage" ref={stage}>
      {hidden && theirs && <p>{words.hidden}</p>}
      {shown.map((picture) => (
        <Tile key={nameOf(picture)} {...picture} />
      ))}
      <div className="overlay">
        {theirs && (
          <button
            type="button"
            aria-label={words.hide}
            title={words.hide}
            aria-pressed={hidden}
            onClick={() => setHidden(!hidden)}
          >
            <EyeOff size={18} />
          </button>
        )}
        {document.fullscreenEnabled && (
          <button
            type="button"
            aria-label={words.fullScreen}
            title={words.fullScreen}
            onClick={toggleFullScreen}
          >
            <Maximize size={18} />
          </button>
        )}
      </div>
    </div>
  );
}

function Tile({ side, kind, track }: Picture) {
  const element = useRef<HTMLVideoElement>(null);
  useEffect(() => {
    if (element.current) element.current.srcObject = new MediaStream([track]);
  }, [track]);
  return (
    <figure data-side={side} data-kind={kind}>
      <video ref={element} autoPlay muted playsInline />
      <figcaption>{words[side][kind]}</figcaption>
    </figure>
  );
}
