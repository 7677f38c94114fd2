import {
  MessageSquare,
  Mic,
  MicOff,
  Pause,
  PhoneForwarded,
  PhoneOff,
  ScreenShare,
  SlidersHorizontal,
  Video,
} from 'lucide-react';
import type { Call } from '../../phone/call/call.ts';
import { isUp } from '../../phone/call/call-state.ts';
import { canShareScreen } from '../../phone/media/capture.ts';
import type { VideoKind } from '../../phone/media/video-sdp.ts';
import { text } from '../../text/en.ts';
import { callText } from '../../text/en-call.ts';
import { singleClick } from '../common/single-click.ts';
import { Control } from './control.tsx';

export type Drawer = 'text' | 'transfer' | 'devices';

interface Props {
  call: Call;
  drawer: Drawer | undefined;
  /** Whether texts have come that are not on the screen. */
  unread: boolean;
  onDrawer(drawer: Drawer | undefined): void;
}

/** Only what this call can do: a desk phone takes no video, text or transfer. */
export function Controls({ call, drawer, unread, onDrawer }: Props) {
  const { muted, inCall, path } = call.state;
  const up = isUp(call.state);
  const accepts = (type: string) => up && inCall.accepts.includes(type);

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
    label: callText[name].button,
    'aria-expanded': drawer === name,
    onClick: () => onDrawer(drawer === name ? undefined : name),
  });

  return (
    <div className="controls">
      <Control
        icon={muted ? MicOff : Mic}
        label={text.call.mute}
        aria-pressed={muted}
        onClick={() => call.mute(!muted)}
      />
      {accepts('video') && <Control icon={Video} label={callText.video.camera} {...sends('camera')} />}
      {accepts('video') && canShareScreen() && (
        <Control
          icon={ScreenShare}
          label={callText.video.screen}
          aria-label={callText.video.share}
          {...sends('screen')}
        />
      )}
      {up && (
        <Control
          icon={Pause}
          label={callText.hold.button}
          aria-pressed={inCall.held}
          onClick={() => call.hold(!inCall.held)}
        />
      )}
      {accepts('text') && <Control icon={MessageSquare} data-unread={unread} {...opens('text')} />}
      {accepts('transfer') && <Control icon={PhoneForwarded} {...opens('transfer')} />}
      {path && <Control icon={SlidersHorizontal} {...opens('devices')} />}
      <Control
        kind="end"
        icon={PhoneOff}
        label={text.call.hangUp}
        onClick={singleClick(() => call.end('here'))}
      />
    </div>
  );
}
