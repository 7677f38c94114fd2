import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { type Challenge, formatChallenge, parseCredentials } from '../../../shared/sip/digest.ts';
import { type Attempt, sendAuthenticated } from './digest.ts';

const device = { username: 'winston', realm: 'minitrue.org', password: 'secret' };
const request = { method: 'INVITE', uri: 'sip:~target@miniluv.org', username: '~self' };
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

function challenge(...offers: Partial<Challenge>[]) {
  const base: Challenge = { realm: device.realm, nonce: 'n', algorithm: 'SHA-256', stale: false };
  const lines = offers.map((offer) => `Proxy-Authenticate: ${formatChallenge({ ...base, ...offer })}\r\n`);
  return { statusCode: 407, data: `SIP/2.0 407 Proxy Authentication Required\r\n${lines.join('')}\r\n` };
}

async function exchange(...responses: ReturnType<typeof challenge>[]) {
  const attempts: Attempt[] = [];
  const { statusCode } = await sendAuthenticated(request, device, async (attempt) => {
    attempts.push(attempt);
    return responses.shift() ?? { statusCode: 200, data: '' };
  });
  return { statusCode, attempts };
}

test.each([
  ['SHA-256', 'MD5'],
  ['MD5', 'SHA-256'],
] as const)(
  'of %s and %s it answers SHA-256, from the real ID but under the pseudonym',
  async (first, second) => {
    const { attempts } = await exchange(challenge({ algorithm: first }, { algorithm: second }));
    const header = attempts[1]?.extraHeaders.join() ?? '';
    const [credentials] = parseCredentials(header.replace('Proxy-Authorization: ', ''));
    const [secret, target] = [sha256('winston:minitrue.org:secret'), sha256(`INVITE:${request.uri}`)];
    const response = sha256(`${secret}:n:00000001:${credentials?.cnonce}:auth:${target}`);
    expect(credentials).toMatchObject({
      username: '~self',
      uri: request.uri,
      algorithm: 'SHA-256',
      response,
    });
    expect(header).not.toContain('winston');
  },
);

test.each([
  ['MD5 alone', [challenge({ algorithm: 'MD5' })], 1, 407],
  ['another realm', [challenge({ realm: 'miniluv.org' })], 1, 407],
  ['a second challenge', [challenge({}), challenge({})], 2, 407],
  ['a stale nonce', [challenge({}), challenge({ stale: true })], 3, 200],
  ['two stale nonces', [challenge({}), challenge({ stale: true }), challenge({ stale: true })], 3, 407],
])('%s ends after the right number of attempts', async (_, responses, count, status) => {
  const { statusCode, attempts } = await exchange(...responses);
  expect([attempts.at(-1)?.cseq, statusCode]).toEqual([count, status]);
});

test('a visited proxy and the home each get their own username, and the nonce that is repeated its next count', async () => {
  const credentials = { username: 'guest', realm: 'minipax.org', password: 'other' };
  const responses = [challenge({ realm: credentials.realm }), challenge({})];
  let last = '';
  await sendAuthenticated(
    request,
    { ...device, visit: { credentials, username: async () => '~guest' } },
    async (attempt) => {
      last = attempt.extraHeaders.join().replaceAll('Proxy-Authorization: ', '');
      return responses.shift() ?? { statusCode: 200, data: '' };
    },
  );
  expect(parseCredentials(last).map(({ realm, username, nc }) => [realm, username, nc])).toEqual([
    ['minipax.org', '~guest', '00000002'],
    ['minitrue.org', '~self', '00000001'],
  ]);
});
