import { parse } from 'sdp-transform';
import { expect, test } from 'vitest';
import { sourcesOf, withoutVideo, withVideo } from './video-sdp.ts';

const TRANSPORT = ['a=ice-ufrag:u', 'a=ice-pwd:p', 'a=setup:active'];
const SDP = [
  ...['v=0', 'o=- 4611731400430051336 2 IN IP4 127.0.0.1', 's=-', 't=0 0', 'a=group:BUNDLE 0 1'],
  ...['m=audio 9 UDP/TLS/RTP/SAVPF 111', 'a=mid:0', ...TRANSPORT],
  ...['m=application 9 UDP/DTLS/SCTP webrtc-datachannel', 'a=mid:1', ...TRANSPORT, ''],
].join('\r\n');
const sources = { camera: { ssrc: 2 ** 32 - 1, rtx: 2 }, screen: { ssrc: 3 } };

test("video is bundled on the audio's transport, with the other side's sources", () => {
  const { groups, media } = parse(withVideo(SDP, sources));
  expect(groups).toEqual([{ type: 'BUNDLE', mids: '0 1 camera screen' }]);
  expect(media.slice(2)).toMatchObject(Array(2).fill({ type: 'video', iceUfrag: 'u', setup: 'active' }));
  expect(sourcesOf(withVideo(SDP, sources))).toEqual(sources);
  expect(sourcesOf(SDP)).toBeUndefined();
});

test('what goes through SIP is the same, byte for byte, after video as without it', () => {
  const renegotiated = withVideo(SDP, sources).replace(' 2 IN IP4', ' 5 IN IP4');
  expect(withoutVideo(renegotiated, 3)).toBe(withoutVideo(SDP, 3));
  expect(withoutVideo(SDP, 3)).toContain('o=- 4611731400430051336 3 ');
});
