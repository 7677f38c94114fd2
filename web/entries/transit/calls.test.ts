import { expect, test } from 'vitest';
import { encodeEnvelope, encodeHeader } from '../../../shared/sealed-id/format.ts';
import { callsIn, highlight, senderOf } from './calls.ts';

const SEALED = encodeEnvelope(encodeHeader('rsa', 1), new Uint8Array(256));
const CANDIDATE = 'a=candidate:1 1 udp 2122194687 192.0.2.7 40000 typ host';

function message(
  start: string,
  { id = 'one', from = 'smith', to = 'obrien', toTag = '', method = 'INVITE' } = {},
) {
  const parties = [`From: <sip:${from}@minitrue.test>;tag=1`, `To: <sip:${to}@miniluv.test>${toTag}`];
  return {
    at: 0,
    text: [start, ...parties, `Call-ID: ${id}`, `CSeq: 1 ${method}`, '', CANDIDATE, ''].join('\r\n'),
  };
}
const invite = (fields = {}) => message('INVITE sip:miniluv.test SIP/2.0', fields);

test('calls come newest first, each with the mode that its user parts show', () => {
  const history = [
    invite(),
    invite({ id: 'two', from: SEALED }),
    invite({ id: 'three', from: SEALED, to: SEALED }),
  ];
  expect(callsIn(history)).toMatchObject([
    { mode: 'privasip2-rsa', caller: { sealed: true }, callee: { sealed: true } },
    { mode: 'privasip1-rsa', caller: { sealed: true }, callee: { user: 'obrien', sealed: false } },
    { mode: 'plain', caller: { user: 'smith', domain: 'minitrue.test' }, addresses: ['192.0.2.7'] },
  ]);
});

test.each([
  ['calling', []],
  ['ringing', [message('SIP/2.0 180 Ringing')]],
  ['answered', [message('SIP/2.0 200 OK'), message('SIP/2.0 491 Request Pending')]],
  ['ended', [message('SIP/2.0 200 OK'), message('BYE sip:miniluv.test SIP/2.0', { method: 'BYE' })]],
  [
    'unanswered',
    [message('SIP/2.0 200 OK', { method: 'CANCEL' }), message('SIP/2.0 487 Request Terminated')],
  ],
])('a call is seen to be %s', (state, rest) => {
  expect(callsIn([invite(), ...rest])).toMatchObject([{ state }]);
});

test('what remains of a forgotten call is not a call', () => {
  expect(callsIn([message('SIP/2.0 200 OK'), invite({ toTag: ';tag=2' })])).toEqual([]);
});

test('a request comes from the domain in From, and a response from the one in To', () => {
  expect([invite(), message('SIP/2.0 200 OK')].map(senderOf)).toEqual(['minitrue.test', 'miniluv.test']);
});

test('highlighting marks IDs, pseudonyms and addresses, and loses nothing', () => {
  const { text } = invite({ from: SEALED, to: '~notsealed' });
  const pieces = highlight(text);
  expect(pieces.map((piece) => piece.text).join('')).toBe(text);
  expect(pieces.filter((piece) => piece.kind)).toMatchObject([
    { kind: 'sealed', text: SEALED },
    { kind: 'clear', text: '~notsealed' },
    { kind: 'address', text: '192.0.2.7' },
  ]);
});
