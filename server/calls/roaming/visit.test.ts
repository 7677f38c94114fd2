import { expect, test } from 'vitest';
import { formatCredentials } from '../../../shared/sip/digest.ts';
import { parseMessage } from '../../sip/edge/index.ts';
import { Refusal } from '../../sip/protocol/refusal.ts';
import { Visit } from './visit.ts';

const credentials = (realm: string) =>
  `Proxy-Authorization: ${formatCredentials({ realm, username: `~for-${realm}`, nonce: 'n', algorithm: 'SHA-256', uri: 'sip:x', nc: '00000001', cnonce: 'c', response: 'r' })}`;
const [OWN, HOME] = [credentials('visited.test'), credentials('home.test')];

function stage() {
  const [toClient, toServer] = [[], []];
  const challenge = new Refusal(401, {
    'www-authenticate': 'Digest realm="visited.test", nonce="n", qop="auth"',
  });
  const visit = new Visit(
    {
      toClient: (text) => toClient.push(parseMessage(Buffer.from(text))),
      toServer: (text) => toServer.push(text),
    },
    {
      realm: 'visited.test',
      authenticate: async (_request, _credentials, user) => (user === '~for-visited.test' ? {} : challenge),
      connect: async () => undefined,
      onAuthenticated() {},
    },
  );
  const send = (method, { home = 'home.test', tag = '', more = [] } = {}) => {
    const lines = [`${method} sip:x@far.test SIP/2.0`, 'Via: SIP/2.0/WSS sotto.invalid;branch=z9hG4bK1'];
    lines.push(`From: <sip:~me@${home}>;tag=1`, `To: <sip:x@far.test>${tag && `;tag=${tag}`}`, 'Call-ID: id');
    return visit.receive(Buffer.from([...lines, `CSeq: 1 ${method}`, ...more, '', ''].join('\r\n')));
  };
  return { send, toServer, toClient, statuses: () => toClient.map(({ status }) => status) };
}

test("the proxy's own credentials go no further, and the home's do", async () => {
  const { send, toServer } = stage();
  await send('INVITE', { more: [OWN, HOME] });
  expect(toServer).toEqual([expect.stringContaining(HOME)]);
  expect(toServer[0]).not.toContain('visited.test');
});

test('nothing passes before a request is authenticated', async () => {
  const { send, toServer, statuses } = stage();
  await send('REGISTER', { tag: 't', more: [HOME] });
  for (const method of ['BYE', 'CANCEL', 'ACK']) await send(method, { tag: 't' });
  await send('OPTIONS', { more: ['Max-Forwards: many'] });
  expect([toServer, statuses()]).toEqual([[], [407, 403, 403, 400]]);
});

test('after that, a call goes on unchallenged, but each new request is challenged, and for one home', async () => {
  const { send, toServer, toClient, statuses } = stage();
  await send('REGISTER', { more: [OWN] });
  await send('INVITE');
  await send('ACK', { tag: toClient[0].toTag });
  await send('INVITE', { home: 'other.test', more: [OWN] });
  for (const method of ['ACK', 'BYE']) await send(method, { tag: 'of-the-home' });
  expect([toServer.map((text) => text.split(' ')[0]), statuses()]).toEqual([
    ['REGISTER', 'ACK', 'BYE'],
    [407, 403],
  ]);
});
