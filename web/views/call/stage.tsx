import { EyeOff, Maximize } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { Call } from '../../phone/call/call.ts';
import type { Picture } from '../../phone/media/video.ts';
import { text } from '../../text/text.ts';

/** The first that there is fills the stage, and the others lie on it. */
const ORDER = ['there screen', 'there camera', 'here camera', 'here screen'];
const nameOf = ({ side, kind }: Picture) => `${side} ${kind}`;

export function Stage({ call }: { call: Call }) {
  const stage = useRef<HTMLDivElement>(null);
  const { inCall, peer } = call.state;
  const { pictures, showsVideo } = inCall;
  const isGuest = peer.greeting !== undefined;
  const show = (shows: boolean) => call.dispatch({ type: 'shows_video', shows });
  const theirs = pictures.some(({ side }) => side === 'there');
  // Anyone can be a guest, and could show anything.
  const isOffered = theirs && peer.link !== undefined && showsVideo === undefined;
  const hidden = isOffered || showsVideo === false;
  const offer = isOffered && (
    <div className="notice">
      <p role="alert">{text.video.offered}</p>
      <button type="button" className="button" onClick={() => show(true)}>
        {text.video.show}
      </button>
    </div>
  );
  const shown = ORDER.flatMap((name) => pictures.filter((picture) => nameOf(picture) === name)).filter(
    ({ side }) => side === 'here' || !hidden,
  );
  if (shown.length === 0 && (isOffered || !theirs)) return offer;
  const toggleFullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : stage.current?.requestFullscreen();

  return (
    <>
      <div className="stage" ref={stage}>
        {showsVideo === false && theirs && <p>{text.video.hidden}</p>}
        {shown.map((picture) => (
          <Tile key={nameOf(picture)} {...picture} />
        ))}
        <div className="overlay">
          {theirs && !isOffered && (
            <button
              type="button"
              aria-label={text.video.hide}
              title={text.video.hide}
              aria-pressed={hidden}
              onClick={() => show(hidden)}
            >
              <EyeOff size={18} />
            </button>
          )}
          {/* A full screen would cover a guest's quick exit. */}
          {document.fullscreenEnabled && !isGuest && (
            <button
              type="button"
              aria-label={text.video.fullScreen}
              title={text.video.fullScreen}
              onClick={toggleFullScreen}
            >
              <Maximize size={18} />
            </button>
          )}
        </div>
      </div>
      {offer}
      {isGuest && shown.some(({ side }) => side === 'here') && <small>{text.video.needsConsent}</small>}
    </>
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
      <figcaption>{text.video[side][kind]}</figcaption>
    </figure>
  );
}
