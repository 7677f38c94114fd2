import { expect, test } from 'vitest';
import { serializeMessage } from '../edge/index.ts';
import { filter } from './filter.ts';

const VIA = 'Via: SIP/2.0/WSS sotto.invalid;branch=z9hG4bK1';
const message = (start: string, method: string, ...more: string[]) =>
  [
    start,
    VIA,
    'From: <sip:a@a.test>;tag=1',
    'To: <sip:b@b.test>',
    'Call-ID: id',
    `CSeq: 1 ${method}`,
    ...more,
    '',
    '',
  ].join('\r\n');
const request = (method: string, ...more: string[]) =>
  message(`${method} sip:b@b.test SIP/2.0`, method, ...more);
const judge = (text: string) => filter(Buffer.from(text), 'token');

test('a request passes without its routes, under its own socket and no other', () => {
  const { pass } = judge(
    request('BYE', 'Route: <sip:c.test;lr>', 'Record-Route: <sip:c.test;lr>', 'sotto-socket: theirs'),
  );
  const text = serializeMessage(pass);
  expect(text).not.toMatch(/Route|theirs/);
  expect(text).toMatch(/Via: SIP\/2\.0\/WS sotto.*Sotto-Socket: token/s);
});

test.each([request('INVITE'), message('SIP/2.0 200 OK', 'INVITE')])(
  'no Contact names an address: %#',
  (text) => {
    const { pass } = judge(
      text.replace('CSeq', 'm: <sip:me@10.0.0.7:22;maddr=10.0.0.8>, <sip:10.0.0.9>\r\nCSeq'),
    );
    expect(serializeMessage(pass)).toContain('Contact: <sip:me@sotto.invalid;transport=ws>');
    expect(serializeMessage(pass)).not.toContain('10.0.0');
  },
);

test('no Via says where a response goes', () => {
  const { pass } = judge(
    request('BYE').replace(';branch', ';maddr=10.0.0.7; Received=10.0.0.8;rport=22;branch'),
  );
  expect(serializeMessage(pass)).toContain('Via: SIP/2.0/WS sotto.invalid;branch=z9hG4bK1;rport\r\n');
});

test.each([
  ['a bar in its Call-ID', request('OPTIONS').replace('Call-ID: id', 'Call-ID: i|d'), 400],
  ['no Contact on an INVITE', request('INVITE'), 400],
  ['a malformed header', request('OPTIONS', 'Max-Forwards: many'), 400],
  ['PRACK', request('PRACK'), 501],
  ['over 8 KB', request('OPTIONS', `Subject: ${'x'.repeat(8192)}`), 513],
  ['a bad ACK', request('ACK').replace('Call-ID: id', 'Call-ID: i|d'), undefined],
  ['a response with two Vias', message('SIP/2.0 200 OK', 'BYE', VIA), undefined],
  ['no SIP', 'hello', undefined],
])('a message with %s does not reach the server', (_, text, status) => {
  const { pass, answer } = judge(text);
  expect([pass, answer?.status]).toEqual([undefined, status]);
});
