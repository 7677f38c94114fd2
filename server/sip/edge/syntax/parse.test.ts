import { existsSync, readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { header, request, SDP, wire } from '../testing/messages.ts';
import { SipSyntaxError } from './errors.ts';
import { StreamFramer } from './framer.ts';
import { parseAddress, parseVia, tagOf } from './grammar.ts';
import { headerValues, serializeMessage } from './message.ts';
import { parseMessage } from './parse.ts';

const TORTURE = new URL('../../../../../shared/vectors/rfc4475-valid/', import.meta.url);
const parse = (text) => parseMessage(Buffer.from(text));
const options = (headers, uri) => wire(request('OPTIONS', headers, '', uri));

function faultOf(text) {
  try {
    parse(text);
  } catch (error) {
    expect(error).toBeInstanceOf(SipSyntaxError);
    return error;
  }
}

describe('the valid messages of RFC 4475', () => {
  const read = (name) => parseMessage(readFileSync(new URL(name, TORTURE)));
  const ifPresent = (body) => (context) => {
    context.skip(
      !existsSync(TORTURE),
      'they may not be copied, and ../shared/vectors/rfc4475-valid is absent',
    );
    body();
  };

  test(
    'are all accepted, and read the same once written again',
    ifPresent(() => {
      const messages = readdirSync(TORTURE).map(read);
      expect(messages).toHaveLength(13);
      for (const message of messages) expect(parse(serializeMessage(message))).toEqual(message);
    }),
  );

  test(
    'are understood',
    ifPresent(() => {
      const via = { host: '192.0.2.2', branch: '390skdjuw' };
      expect(read('wsinv.dat')).toMatchObject({ cseq: 9, fromTag: '98asjd8', toTag: '1918181833n', via });
      expect(read('dblreq.dat')).toMatchObject({ method: 'REGISTER', body: '' });
      expect(read('mpart01.dat').body).toHaveLength(553);
      expect(headerValues(read('esc02.dat').headers, 'Contact')).toHaveLength(2);
      expect(headerValues(read('longreq.dat').headers, 'Via')).toHaveLength(34);
    }),
  );
});

test('compact names, folded lines and lists are normalised', () => {
  const message = parse(
    options({ Contact: undefined, m: '"a, b" <sip:a,b@c>,\r\n\t<sip:d>', s: 'x\r\n  y' }),
  );
  expect(headerValues(message.headers, 'Contact')).toEqual(['"a, b" <sip:a,b@c>', '<sip:d>']);
  expect(header(message, 'Subject')).toBe('x y');
});

test.each([
  ['empty Via parameters', options({ Via: 'SIP/2.0/UDP a.test;;,;' }), 'bad-header'],
  ['an unclosed quote', options({ To: '"Bob <sip:bob@a.test>' }), 'bad-header'],
  ['spaces inside angle brackets', options({ To: '< sip:bob@a.test >' }), 'bad-header'],
  ['an unquoted comma in a name', options({ From: 'B, A <sip:a@a.test>' }), 'bad-header'],
  ['URI headers outside brackets', options({ Contact: 'sip:a@a.test?Route=x' }), 'bad-header'],
  ['a huge CSeq', options({ CSeq: '4294967296 OPTIONS' }), 'bad-header'],
  ['another method in CSeq', options({ CSeq: '1 INVITE' }), 'bad-header'],
  ['a bare line feed', options({ Subject: 'a\nb' }), 'bad-header'],
  ['a Unicode space in a name', options({ 'Subject\u00a0': 'a' }), 'bad-header'],
  ['two Call-IDs', options({ i: 'again' }), 'repeated-header'],
  ['no From', options({ From: undefined }), 'missing-header'],
  ['too many headers', options({ A: Array(200).fill('b') }), 'too-many-headers'],
  ['a bracketed Request-URI', options({}, '<sip:a.test>'), 'bad-start-line'],
  ['headers in the Request-URI', options({}, 'sip:a.test?Route=x'), 'bad-start-line'],
  ['two spaces in the start line', options({}, ' sip:a.test'), 'bad-start-line'],
  ['a status of ten digits', options().replace(/.*/, 'SIP/2.0 4294967301 Big'), 'bad-start-line'],
  ['another version', options().replace('SIP/2.0', 'SIP/7.0'), 'bad-version'],
  ['two lengths', options({ l: 0 }), 'bad-length'],
  ['a short body', options().replace('Length: 0', 'Length: 9'), 'bad-length'],
  ['no empty line', options().slice(0, -4), 'bad-length'],
  ['Latin-1 in a header', Buffer.from(options({ Subject: 'é' }), 'latin1'), 'bad-encoding'],
])('%s is refused', (_name, text, code) => {
  expect(faultOf(text)?.code).toBe(code);
});

test('a request may have 8,192 bytes and no more', () => {
  const sized = (bytes) => options({ Subject: 'x'.repeat(bytes - options({ Subject: '' }).length) });
  expect([faultOf(sized(8192)), faultOf(sized(8193)).status]).toEqual([undefined, 513]);
});

test('a malformed ACK or response is not answerable', () => {
  const bad = options({ CSeq: 'x' });
  const starts = ['BYE sip:a SIP/2.0', 'ACK sip:a SIP/2.0', 'SIP/2.0 200 OK'];
  expect(starts.map((line) => !!faultOf(bad.replace(/.*/, line)).answerable)).toEqual([true, false, false]);
});

test('any body passes unchanged to the byte', () => {
  const bodies = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), fc.constant('\ufeff\r\n\r\n'));
  const property = fc.property(
    bodies.map((body) => Buffer.from(body)),
    (body) => {
      expect(Buffer.from(parse(serializeMessage(request('MESSAGE', {}, body))).body)).toEqual(body);
    },
  );
  fc.assert(property, { seed: 4475, numRuns: 500 });
});

test('a stream yields the same messages and pings however it is cut', () => {
  const big = wire(request('MESSAGE', {}, 'x'.repeat(20_000)));
  const folded = wire(request('MESSAGE', {}, 'a\r\n\r\nb')).replace('Content-Length:', 'l :\r\n');
  const parts = fc.array(
    fc.constantFrom(options(), wire(request('INVITE', {}, SDP)), folded, big, '\r\n\r\n'),
  );
  const property = fc.property(parts, fc.integer({ min: 1, max: 400 }), (sent, size) => {
    const seen = [];
    const framer = new StreamFramer({
      message: (m) => seen.push(m.toString()),
      ping: () => seen.push('\r\n\r\n'),
    });
    const bytes = Buffer.from(sent.join(''));
    for (let at = 0; at < bytes.length; at += size) framer.push(bytes.subarray(at, at + size));
    expect(seen).toEqual(sent.map((part) => (part === big ? big.slice(0, -20_000) : part)));
    expect(framer.midMessage).toBe(false);
  });
  fc.assert(property, { seed: 3261 });
});

test('the short patterns for the usual address and Via read them as the full grammar does', () => {
  const joined = (...parts) =>
    fc.tuple(...parts.map((one) => fc.constantFrom(...one))).map((all) => all.join(''));
  const hosts = ['a.test', 'A.test', '192.0.2.1:5060', 'a.test:123456', '[::1]', ''];
  const params = [
    '',
    ';tag=a.b-c',
    ';TAG=x',
    ';tag=',
    ';tag=a;tag=b',
    ';rport',
    ';branch=z9',
    ';transport=ws',
    '>',
  ];
  const addresses = joined(
    ['<sip:', '<sips:'],
    ['', 'bob@', '~a-b_c@', '@', 'a>b@'],
    hosts,
    params,
    ['>'],
    params,
  );
  // A blank before the address, and "sip" in lower case, are legal and match only the full grammar.
  const check = (address, via) => {
    expect([parseAddress(address), tagOf(address)]).toEqual([
      parseAddress(` ${address}`),
      tagOf(` ${address}`),
    ]);
    expect(parseVia(`SIP/2.0/WSS ${via}`)).toEqual(parseVia(`sip/2.0/WSS ${via}`));
  };
  fc.assert(fc.property(addresses, joined(hosts, params, params), check), { numRuns: 3000 });
});
