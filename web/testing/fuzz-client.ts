/** Fuzz targets for what only the client reads. `server/testing/fuzz/` runs them. */
import assert from 'node:assert/strict';
import { isIP } from 'node:net';
import { LOW_DATA } from '../../shared/boat/index.ts';
import { checkDescription, fingerprintOf, readAttribute } from '../../shared/call-keys/description.ts';
import { CallKeyError } from '../../shared/call-keys/errors.ts';
import { Failure } from '../base/failure.ts';
import { callsIn, highlight } from '../entries/transit/calls.ts';
import { atRate, inbound } from '../phone/media/sdp.ts';
import { withVideo } from '../phone/media/video-sdp.ts';
import { firstCandidate, transportsOf, withAliases } from '../phone/relay/candidates.ts';
import { sendAuthenticated } from '../phone/sip/digest.ts';

const ALIAS_KEY = 'A'.repeat(22);
const FINGERPRINT = `a=fingerprint:sha-256 ${Array(32).fill('AB').join(':')}`;
const OFFER = `v=0
o=- 1 2 IN IP4 127.0.0.1
a=group:BUNDLE 0 1
a=sotto-hello:AAAA
m=audio 9 UDP/TLS/RTP/SAVPF 111 101
c=IN IP4 192.0.2.7
a=ice-ufrag:1e10
${FINGERPRINT}
a=candidate:1 1 udp 1 192.0.2.7 4000 typ relay raddr 0.0.0.0 rport 9
a=candidate:2 1 udp 1 name.test 9 typ host
a=extmap:1 urn:ietf:params:rtp-hdrext:ssrc-audio-level
a=rtpmap:111 opus/48000/2
a=rtpmap:101 telephone-event/8000
a=fmtp:111 usedtx=1
a=ssrc:1 cname:x
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
a=sctp-port:5000
`.replaceAll('\n', '\r\n');
const SEALED = fingerprintOf(OFFER);

export const client = {
  'SDP, against its hello': {
    samples: [OFFER],
    refusal: CallKeyError,
    read(input) {
      const sdp = input.toString();
      checkDescription(sdp, SEALED);
      assert.ok(
        sdp.match(/a=fingerprint:.*/gi).every((line) => line.toLowerCase() === FINGERPRINT.toLowerCase()),
      );
      return readAttribute(sdp, 'sotto-hello');
    },
  },
  'SDP, for the browser': {
    samples: [OFFER],
    refusal: Failure,
    oneIn: 10,
    read(input, random) {
      const sdp = input.toString();
      transportsOf(sdp);
      if (random() < 0.1) assert.ok(isIP(firstCandidate(sdp)?.address ?? '::'));
      const seen = atRate(inbound(withAliases(sdp, ALIAS_KEY, 1), random() < 0.5), LOW_DATA[0], true);
      // A browser would leak the speaker's loudness for the one, and look up a name for the other.
      for (const line of seen.split(/[\r\n]/)) {
        assert.ok(!line.startsWith('a=extmap'));
        if (line.startsWith('a=candidate')) assert.ok(isIP(line.split(' ')[4]));
      }
      return withVideo(seen, undefined);
    },
  },
  'challenge to the client': {
    samples: [
      'SIP/2.0 401 No\r\nWWW-Authenticate : Digest realm="r", nonce="n", qop="auth", algorithm=SHA-256\r\n\r\n',
    ],
    oneIn: 10,
    async read(input) {
      const answers = [];
      const request = { method: 'INVITE', uri: 'sip:r', username: 'u' };
      await sendAuthenticated(request, { username: 'u', realm: 'r', password: 'p' }, async (attempt) => {
        assert.ok(attempt.cseq <= 3);
        answers.push(...attempt.extraHeaders);
        return { statusCode: 401, data: input.toString() };
      });
      assert.ok(!/[\r\n]/.test(answers.join()));
      return answers[0];
    },
  },
  'transit page': {
    samples: [
      `INVITE sip:julia@miniluv.org SIP/2.0\r\nFrom: <sip:~AAAA@a>;tag=1\r\nTo: <sip:b>\r\nCall-ID: 1\r\nCSeq: 1 INVITE\r\n\r\na=candidate:1 1 udp 1 192.0.2.7 9`,
    ],
    read(input) {
      const text = input.toString();
      assert.equal(
        highlight(text).reduce((all, piece) => all + piece.text, ''),
        text,
      );
      return callsIn([{ at: 0, text }])[0];
    },
  },
};
