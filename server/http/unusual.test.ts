/** Requests that RFC 9110, RFC 9112 and RFC 6455 allow, and that browsers do not send. */
import { once } from 'node:events';
import { connect } from 'node:net';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { startHome } from '../testing/home.ts';

const home = await startHome(
  'minitrue.test',
  '[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n[proxy]\ntrusted = ["127.0.0.1"]\n',
);
afterAll(() => home.close());

const { user, inviteUrl } = await home.addUser();
const { password } = await home.domain.devices.addPhone(user);
const BODY = JSON.stringify({ token: inviteUrl.split('=')[1] });
const LENGTH = `Content-Length: ${BODY.length}`;
const HANDSHAKE = ['Sec-WebSocket-Version: 13', 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=='];
const UPGRADE = ['Connection: Upgrade', 'Upgrade: websocket'];
const SIP = 'Sec-WebSocket-Protocol: sip';
const H2C = ['Connection: Upgrade, HTTP2-Settings', 'Upgrade: h2c', 'HTTP2-Settings: AAMAAABk'];

const ask = (target, headers = [], body = '') =>
  [`${target} HTTP/1.1`, 'Host: h', ...headers, '', body].join('\r\n');
const get = (...headers) => ask(`GET ${ROUTES.service}`, headers);
const post = (headers, body = BODY) => ask(`POST ${ROUTES.invitation}`, headers, body);
const upgrade = (headers, target = ROUTES.sip) => ask(`GET ${target}`, [...HANDSHAKE, ...headers]);

async function open() {
  const socket = connect(home.ports.http, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

test.each([
  ['a forwarded address with a port', get('X-Forwarded-For: 198.51.100.7:50123'), '200'],
  ['a forwarded address that is unknown', get('X-Forwarded-For: unknown'), '200'],
  ['a target in absolute form', ask(`GET http://h${ROUTES.service}`), '200'],
  ['an escaped letter in the path', ask('GET /%68ealthz'), '200'],
  ['a query that nobody asked for', ask(`GET ${ROUTES.service}?a=%&b`), '200'],
  ['HEAD', ask(`HEAD ${ROUTES.service}`), '200'],
  ['HTTP/1.0 without Host', `GET ${ROUTES.service} HTTP/1.0\r\n\r\n`, '200'],
  ['an empty line before the request', `\r\n${get()}`, '200'],
  ['two requests at once', get() + get(), '200 200'],
  ['a GET that describes its empty body', get('Content-Type: text/plain', 'Content-Length: 0'), '200'],
  ['an offer of HTTP/2', get(...H2C), '200'],
  ['an offer of HTTP/2 with a body', post([...H2C, LENGTH]), '200'],
  ['an offer of HTTP/2 at the path of SIP', ask(`GET ${ROUTES.sip}`, H2C), '404'],
  ['an offer of WebSocket at another path', upgrade([...UPGRADE, SIP], '/healthz'), '200'],
  ['a body without a type', post([LENGTH]), '200'],
  ['a type with parameters', post(['Content-Type: Application/JSON ; charset="UTF-8";', LENGTH]), '200'],
  ['a byte order mark', post([`Content-Length: ${BODY.length + 3}`], `\ufeff${BODY}`), '200'],
  ['a length with zeros and blanks', post([`content-length:\t00${BODY.length} `]), '200'],
  [
    'chunks with an extension and a trailer',
    post(['Transfer-Encoding: Chunked'], `${BODY.length.toString(16)};a=b\r\n${BODY}\r\n0\r\nA: b\r\n\r\n`),
    '200',
  ],
  ['an expectation', post(['Expect: 100-Continue', LENGTH]), '100 200'],
  [
    'a scheme in capitals',
    ask(`POST ${ROUTES.tickets}`, [`authorization: BASIC  ${btoa(`${user}:${password}`)}`]),
    '200',
  ],
  [
    'a WebSocket forwarded with a port',
    upgrade([...UPGRADE, SIP, 'X-Forwarded-For: [2001:db8::1]:50123']),
    '101',
  ],
  ['a WebSocket in absolute form', upgrade([...UPGRADE, SIP], `http://h${ROUTES.sip}`), '101'],
  [
    'a WebSocket in other cases',
    upgrade(['connection: keep-alive, UPGRADE', 'upgrade: WebSocket', SIP]),
    '101',
  ],
  [
    'a WebSocket among other protocols',
    upgrade(['Connection: Upgrade', 'Upgrade: h2c, websocket', SIP]),
    '101',
  ],
  ['subprotocols on two lines', upgrade([...UPGRADE, 'Sec-WebSocket-Protocol: chat', SIP]), '101'],
  ['an extension', upgrade([...UPGRADE, SIP, 'Sec-WebSocket-Extensions: permessage-deflate']), '101'],
  [
    "a visitor's WebSocket, where there are none",
    upgrade([...UPGRADE, SIP], `http://h${ROUTES.sip}?visit`),
    '403',
  ],
])('%s', async (_, request, statuses) => {
  const socket = await open();
  let answers = '';
  socket.on('data', (bytes) => {
    answers += bytes;
  });
  socket.write(request);
  const seen = () => answers.match(/(?<=HTTP\/1\.1 )\d{3}/g)?.join(' ');
  await vi.waitFor(() => expect(seen()).toBe(statuses), { timeout: 5000, interval: 5 });
});
