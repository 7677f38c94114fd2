/** SIP and the control protocol, parser by parser. */
import assert from 'node:assert/strict';
import { filter, SOCKET_HEADER } from '../../sip/drachtio-server/filter.ts';
import { parseDraft } from '../../sip/edge/control/draft.ts';
import { encodeFrame, FrameDecoder, FrameError } from '../../sip/edge/control/frames.ts';
import { stampVia } from '../../sip/edge/syntax/build.ts';
import { SipSyntaxError } from '../../sip/edge/syntax/errors.ts';
import { StreamFramer } from '../../sip/edge/syntax/framer.ts';
import { param, parseAddress, parseUri, parseVia, splitList } from '../../sip/edge/syntax/grammar.ts';
import { headerValues, messageText, serializeMessage } from '../../sip/edge/syntax/message.ts';
import { parseMessage } from '../../sip/edge/syntax/parse.ts';
import { howeverSplit } from './splits.ts';

export const lines = (text: string) => text.replaceAll('\n', '\r\n');

const INVITE = lines(`INVITE sip:bob@edge.test;transport=tls SIP/2.0
Via: SIP/2.0/WSS peer.test:5061;branch=z9hG4bK1;rport, SIP/2.0/UDP [2001:db8::1];received=192.0.2.1
From: "Al\\"ice, é" <sips:alice:pw@peer.test>;tag=a
To: Bob B <sip:%62ob@edge.test?subject=x>
Call-ID: 1@peer.test
CSeq: 1 INVITE
Max-Forwards: 70
Contact: <sip:a@192.0.2.1:5060;ob>;expires=60;+sip.instance="<urn:uuid:1>"
Record-Route: <sip:p1.test;lr>,<sip:p2.test>
Content-Type: application/sdp
Content-Length: 5

v=0
`);
const COMPACT = lines(`REGISTER sip:edge.test SIP/2.0
v: SIP / 2.0 / TCP h : 1 ; branch = b
f: sip:a@h;tag=1
t:
 tel:+1555
i: x
CSeq: 2 REGISTER
m: *
Route: <sip:edge.test;lr>
l :
\t0

`);
const RINGING = lines(`SIP/2.0 180 Ringing
Via: SIP/2.0/TLS edge.test;branch=z9hG4bK2
From: <sip:a@h>;tag=1
To: <sip:b@h>;tag=2
Call-ID: y
CSeq: 1 INVITE
Content-Length: 0

`);
const MESSAGES = [INVITE, COMPACT, RINGING];

/** Nothing that is copied into another message could begin a line there. */
function requireOneLineEach(headers = []) {
  for (const [name, value] of headers) assert.ok(!/[\r\n]/.test(name + value));
}

/** Long names and a space after each colon can take a message over the limit. */
export function unlessTooLarge(parse, text) {
  try {
    return parse(text);
  } catch (error) {
    return assert.equal(error.code, 'too-large');
  }
}

/** What a stream yields up to its first fault. */
function framesOf(chunks) {
  const frames = [];
  const framer = new StreamFramer({
    message: (bytes) => frames.push(bytes),
    ping: () => frames.push('ping'),
  });
  try {
    for (const chunk of chunks) framer.push(chunk);
    return { frames, isWhole: !framer.midMessage };
  } catch (error) {
    if (error instanceof SipSyntaxError) return { frames, isWhole: false, fault: error.code };
    throw error;
  }
}

function payloadsOf(chunks) {
  const [decoder, payloads] = [new FrameDecoder(), []];
  try {
    for (const chunk of chunks) decoder.push(chunk, (payload) => payloads.push(payload));
    return { payloads };
  } catch (error) {
    if (error instanceof FrameError) return { payloads, fault: error.code };
    throw error;
  }
}

export const sip = {
  'SIP message': {
    samples: MESSAGES,
    read(input) {
      let message;
      try {
        message = parseMessage(input);
      } catch (error) {
        if (error instanceof SipSyntaxError) return requireOneLineEach(error.answerable);
        throw error;
      }
      requireOneLineEach(message.headers);
      const written = Buffer.from(serializeMessage(message));
      const reread = unlessTooLarge(parseMessage, written);
      if (reread) assert.ok(written.equals(Buffer.from(serializeMessage(reread))));
      return message;
    },
  },
  'SIP grammar': {
    samples: [
      'sips:alice:pw@[2001:db8::1]:5061;transport=tls;lr?subject=x',
      '"Al\\"ice" <sip:a%20b@peer.test>;tag=1;q="a;b", Bob B <tel:+1555>',
      'sip:a@h ; tag = 1',
      'SIP/2.0/UDP peer.test:5060;rport;received="1;2";branch=z9hG4bK1',
    ],
    read(input) {
      const [first] = splitList(input.toString());
      const [uri, address, via] = [parseUri(first), parseAddress(first), parseVia(first)];
      if (address) assert.deepEqual(parseAddress(`<${address.uri}>${address.params}`), address);
      if (via) {
        const headers = [['Via', first]];
        stampVia(headers, via, '2001:db8::7', 7);
        const stamped = parseVia(headers[0][1]);
        assert.equal(stamped.branch, via.branch);
        assert.equal(param(stamped.params, 'received') ?? stamped.host, '2001:db8::7');
      }
      return uri ?? address ?? via;
    },
  },
  'SIP stream': {
    samples: [`${RINGING}\r\n\r\n${COMPACT}`, `\r\n${INVITE}${RINGING}`],
    read(input, random) {
      const { frames, isWhole } = howeverSplit(input, random, framesOf);
      // The parser and the framer must see the same end, or one message could hide in another.
      const frame = frames.find((each) => each !== 'ping');
      let body;
      try {
        body = frame && parseMessage(frame).body;
      } catch (error) {
        if (!(error instanceof SipSyntaxError)) throw error;
      }
      if (body === undefined) return undefined;
      assert.equal(frame.indexOf('\r\n\r\n') + 4 + Buffer.byteLength(body), frame.length);
      return isWhole && frames;
    },
  },
  'control frames': {
    samples: [['1|ping', '2|route|invite', '3|sip|é🎧|\r\n4#body'].map(encodeFrame).join('')],
    read(input, random) {
      const { payloads, fault } = howeverSplit(input, random, payloadsOf);
      assert.deepEqual(payloadsOf(payloads.map((each) => Buffer.from(encodeFrame(each)))), { payloads });
      return !fault && payloads;
    },
  },
  'control draft': {
    samples: [INVITE, RINGING, lines('BYE sip:placeholder SIP/2.0\nreason: é\nContent-Length: 1\n\né')],
    refusal: SipSyntaxError,
    read(input) {
      const draft = parseDraft(input.toString());
      requireOneLineEach(draft.headers);
      const written = messageText(draft);
      assert.equal(messageText(unlessTooLarge(parseDraft, written) ?? draft), written);
      return draft;
    },
  },
  'filter before drachtio': {
    samples: MESSAGES,
    read(input) {
      const { pass, answer } = filter(input, 'ours');
      requireOneLineEach((pass ?? answer)?.headers);
      if (!pass) return undefined;
      assert.ok(pass.headers.every(([name]) => !/^(?:record-)?route$/i.test(name)));
      assert.deepEqual(headerValues(pass.headers, SOCKET_HEADER), ['ours']);
      return pass.headers;
    },
  },
};
