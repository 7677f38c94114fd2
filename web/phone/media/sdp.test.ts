import { expect, test } from 'vitest';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { LOW_DATA, RATES } from '../../../shared/boat/index.ts';
import { atRate, inbound, isAnswerable, outbound } from './sdp.ts';

const v6 = (i: number) =>
  `a=candidate:400000000${i} 1 udp 212226200${i} 2001:db8:aaaa:bbbb:cccc:dddd:eeee:fff${i} 5000${i} typ host generation 0 network-id ${i} network-cost 10`;
const transport = `c=IN IP4 192.0.2.7
a=ice-ufrag:1e10
a=ice-pwd:${'p'.repeat(24)}
a=fingerprint:sha-256 ${Array(32).fill('AB').join(':')}
a=setup:actpass`;

const offer = `v=0
o=- 4611731400430051336 2 IN IP4 127.0.0.1
s=-
t=0 0
a=group:BUNDLE 0 1
a=extmap-allow-mixed
m=audio 50000 UDP/TLS/RTP/SAVPF 111 63 0
${transport}
${[1, 2, 3, 4, 5, 6, 7, 8, 9].map(v6).join('\n')}
a=candidate:1 1 udp 2122194687 192.0.2.7 50000 typ host generation 0
a=candidate:2 1 tcp 1518214911 192.0.2.7 9 typ host tcptype active
a=mid:0
a=extmap:1 urn:ietf:params:rtp-hdrext:ssrc-audio-level
a=extmap:2 http://www.webrtc.org/experiments/rtp-hdrext/abs-send-time
a=rtpmap:111 opus/48000/2
a=rtcp-fb:111 transport-cc
a=fmtp:111 usedtx=1
a=rtpmap:63 red/48000/2
a=fmtp:63 111/111
a=rtpmap:0 PCMU/8000
a=ptime:60
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
${transport}
a=mid:1
a=sctp-port:5000
`.replaceAll('\n', '\r\n');

test.each([outbound, inbound])(
  '%o leaves constant-rate Opus, the data channel and no extension',
  (narrow) => {
    const sdp = narrow(offer);
    expect(sdp).not.toMatch(/extmap|transport-cc|red\/|PCMU|usedtx=1|a=ptime/);
    for (const kept of ['SAVPF 111\r\n', 'cbr=1', 'sctp-port:5000', 'ufrag:1e10', '4611731400430051336']) {
      expect(sdp).toContain(kept);
    }
  },
);

test('a host with many addresses offers a few of both families, in under 2 KB', () => {
  const sdp = outbound(offer);
  expect(sdp.match(/^a=candidate:\d+ 1 udp .* typ host$/gm)).toHaveLength(CLIENT_LIMITS.candidates);
  expect(sdp).toContain('192.0.2.7 50000 typ host');
  expect(sdp).not.toContain('tcp');
  expect(sdp.length).toBeLessThan(2000);
});

test('only an offer of Opus over DTLS can be answered', () => {
  const others = ['', 'not SDP', offer.replace('opus', 'G729'), offer.replaceAll('a=fingerprint', 'a=x')];
  expect([offer, ...others].filter(isAnswerable)).toEqual([offer]);
});

test.each([
  'a=extmap:1/ urn:ietf:params:rtp-hdrext:ssrc-audio-level',
  'a=extmap:+1 urn:ietf:params:rtp-hdrext:ssrc-audio-level',
  'a=fmtp:+111 usedtx=1;cbr=0',
  'a=rtpmap:+111 PCMU/8000',
  'a=candidate:1 +1 udp 1 watcher.example 9 typ host',
  'a=ptime:+60',
  'b=AS:6',
])('a server that adds "%s" changes nothing that the browser sees', (line) => {
  for (const before of ['m=audio', 'a=mid:0']) {
    expect(inbound(offer.replace(before, `${line}\r\n${before}`))).toBe(inbound(offer));
  }
});

test.each([
  ['another codec, whose packets could follow the speech', offer.replace('opus', 'G722')],
  ['rejected audio', offer.replace('m=audio 50000', 'm=audio 00')],
  ['too many lines', offer + '\r\na=x'.repeat(CLIENT_LIMITS.sdpLines)],
  ['too many sections', offer + '\r\nm=video 9 UDP/TLS/RTP/SAVPF 96'.repeat(CLIENT_LIMITS.sdpSections)],
])('a later description with %s is refused too', (_, sdp) => {
  expect(() => inbound(sdp)).toThrow('incompatible');
});

test.each([outbound, inbound])('%o keeps DTMF only when it is asked to', (narrow) => {
  const sdp = offer
    .replace('111 63 0', '111 63 0 101')
    .replace('a=ptime', 'a=rtpmap:101 telephone-event/8000\r\n$&');
  expect(narrow(sdp)).not.toMatch(/telephone-event|SAVPF.* 101/);
  expect(narrow(sdp, true)).toMatch(/SAVPF 111 101\r\n.*a=rtpmap:101 telephone-event\/8000/s);
});

test('a rate reaches the encoder, and no description that leaves', () => {
  const low = atRate(inbound(offer), LOW_DATA[0], true);
  expect(low).toMatch(/usedtx=0;cbr=1;maxplaybackrate=16000;maxaveragebitrate=15000\r\na=ptime:60\r\n/);
  expect(atRate(inbound(offer), LOW_DATA[0], false)).toContain('maxaveragebitrate=10500');
  for (const rate of RATES)
    expect(outbound(atRate(inbound(offer), rate, true))).toBe(outbound(inbound(offer)));
});

test('the same words in a line of free text do not keep a rate from being set', () => {
  const [, words] = /a=fmtp:\d+ (.*)/.exec(inbound(offer));
  const forged = offer.replace(/^s=.*/m, `s=${words}`);
  expect(atRate(inbound(forged), LOW_DATA[0], true)).toMatch(/^a=fmtp:.*=15000\r\na=ptime:60/m);
});

test('without the frame layer and its padding, the bit rate is constant', () => {
  expect(inbound(offer, true)).toContain('usedtx=0;cbr=1');
});
