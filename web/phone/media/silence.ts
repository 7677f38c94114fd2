import { borrowContext } from './audio-context.ts';
import type { SoundSource } from './microphone.ts';

/**
 * Stands in for the microphone when a guest only writes. Its frames carry the key handshakes, and make the call look
 * like any other on the network. `onTaken` tells when the device stops the page's sound, and when it starts it again.
 */
export function silence(ended: AbortSignal, onTaken: (taken: boolean) => void): SoundSource {
  ended.throwIfAborted();
  const { context, release } = borrowContext();
  const source = new ConstantSourceNode(context, { offset: 0 });
  const destination = new MediaStreamAudioDestinationNode(context, { channelCount: 1 });
  source.connect(destination);
  source.start();
  const track = destination.stream.getAudioTracks()[0] as MediaStreamTrack;

  context.addEventListener('statechange', () => onTaken(context.state !== 'running'), { signal: ended });
  document.addEventListener('visibilitychange', () => void context.resume(), { signal: ended });
  ended.addEventListener('abort', () => {
    source.stop();
    track.stop();
    release();
  });
  return { track, feed() {}, mute() {}, substitute() {} };
}
