import { expect, test } from 'vitest';
import { checkDescription, readAttribute, withAttribute } from './description.ts';

const line = (byte) => `a=fingerprint:sha-256 ${Array(32).fill(byte).join(':')}\r\n`;
const SEALED = new Uint8Array(32).fill(0xab);
const SDP = `v=0\r\nm=audio 9\r\n${line('AB')}a=sendrecv\r\na=ice-ufrag:one\r\nm=application 9\r\n${line('ab')}`;

test('an attribute goes at session level', () => {
  const sdp = withAttribute(SDP, 'sotto-hello', 'AQ');
  expect(sdp).toMatch(/^v=0\r\na=sotto-hello:AQ\r\nm=audio/);
  expect([readAttribute(sdp, 'sotto-hello'), readAttribute(sdp, 'sotto-answer')]).toEqual(['AQ', undefined]);
});

test('an ICE restart passes', () => {
  expect(() => checkDescription(SDP.replace('one', 'two'), SEALED)).not.toThrow();
});

test.each([
  ['another fingerprint throughout', SDP.replace(/a=fingerprint.*\r\n/g, line('CD'))],
  ['another in one section', SDP.replace(line('ab'), line('CD'))],
  ['another at session level', SDP.replace('m=audio', `${line('CD')}m=audio`)],
  ['another hash', `${SDP}a=fingerprint:sha-1 AB:AB\r\n`],
  ['another in capitals', SDP + line('CD').toUpperCase()],
  ['another after a bare carriage return', `${SDP}a=x\r${line('CD')}`],
  ['no fingerprint', SDP.replace(/a=fingerprint.*\r\n/g, '')],
  ['one-way audio', SDP.replace('sendrecv', 'sendonly')],
  ['a further section', `${SDP}m=audio 9\r\n`],
  ['no data channel', SDP.replace('m=application', 'm=video')],
])('%s is refused', (_, sdp) => {
  expect(() => checkDescription(sdp, SEALED)).toThrow('bad_description');
});
