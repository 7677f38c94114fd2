import {
  Ellipsis,
  MessageSquare,
  Mic,
  MicOff,
  Pause,
  PhoneForwarded,
  PhoneOff,
  ScreenShare,
  SlidersHorizontal,
  UserPlus,
  Video,
} from 'lucide-react';
import { useState } from 'react';
import type { Call } from '../../phone/call/call.ts';
import { isUp } from '../../phone/call/call-state.ts';
import { hasUnread, isInGroup } from '../../phone/call/in-call-state.ts';
import { canShareScreen } from '../../phone/media/capture.ts';
import type { VideoKind } from '../../phone/media/video-sdp.ts';
import { text } from '../../text/text.ts';
import { Control } from './control.tsx';

export type Drawer = 'text' | 'transfer' | 'add' | 'devices';

interface Props {
  call: Call;
  titles: Record<Drawer, string | undefined>;
  drawer: Drawer | undefined;
  onDrawer(drawer: Drawer | undefined): void;
  onHangUp(): void;
}

/** Only what this call can do: a desk phone takes no video, text or transfer. A guest sees the rest under "More". */
export function Controls({ call, titles, drawer, onDrawer, onHangUp }: Props) {
  const { muted, textOnly, inCall, path, peer } = call.state;
  const [more, setMore] = useState(false);
  const up = isUp(call.state);
  const accepts = (type: string) => up && inCall.accepts.includes(type);
  const hasVideo = accepts('video') && !isInGroup(inCall);

  function sends(kind: VideoKind) {
    const on = inCall.pictures.some((picture) => picture.side === 'here' && picture.kind === kind);
    const video = call.media?.video;
    return {
      'aria-pressed': on,
      disabled: inCall.held,
      onClick: () => (on ? video?.stop(kind) : video?.start(kind)),
    };
  }
  const opens = (name: Drawer) => ({
    label: titles[name] ?? '',
    'aria-expanded': drawer === name,
    onClick: () => onDrawer(drawer === name ? undefined : name),
  });

  const mute = !textOnly && (
    <Control
      icon={muted ? MicOff : Mic}
      label={text.call.mute}
      aria-pressed={muted}
      data-repeats={!muted}
      onClick={() => call.mute(!muted)}
    />
  );
  const write = accepts('text') && (
    <Control icon={MessageSquare} data-unread={hasUnread(inCall)} {...opens('text')} />
  );
  const hangUp = <Control kind="end" icon={PhoneOff} label={text.call.hangUp} onClick={onHangUp} />;
  const rest = (
    <>
      {hasVideo && <Control icon={Video} label={text.video.camera} {...sends('camera')} />}
      {hasVideo && canShareScreen() && (
        <Control
          icon={ScreenShare}
          label={text.video.screen}
          aria-label={text.video.share}
          {...sends('screen')}
        />
      )}
      {up && !textOnly && (
        <Control
          icon={Pause}
          label={text.hold.button}
          aria-pressed={inCall.held}
          onClick={() => call.hold(!inCall.held)}
        />
      )}
      {titles.transfer && (accepts('transfer') || accepts('hand-over')) && (
        <Control icon={PhoneForwarded} {...opens('transfer')} />
      )}
      {titles.add && up && <Control icon={UserPlus} {...opens('add')} />}
      {path && !textOnly && <Control icon={SlidersHorizontal} {...opens('devices')} />}
    </>
  );

  const isGuest = peer.greeting !== undefined;
  return (
    <div className="controls">
      {mute}
      {write}
      {!isGuest && rest}
      {hangUp}
      {isGuest && up && (
        <Control icon={Ellipsis} label={text.call.more} aria-expanded={more} onClick={() => setMore(!more)} />
      )}
      {more && rest}
    </div>
  );
}
