/** Wrong and malformed requests that are full of secrets, and all that a server answers to them. */

import { once } from 'node:events';
import { connect } from 'node:net';
import { oldSignIn } from '../../server/testing/passwords.ts';
import { ACCOUNT_ROUTES } from '../../shared/api/account.ts';
import { ADMIN_ROUTES } from '../../shared/api/admin.ts';
import { ROUTES } from '../../shared/api/home.ts';
import { PUSH_ROUTE } from '../../shared/api/push.ts';
import { GUEST_ROUTES } from '../../shared/links/api.ts';

/** For a request that gets no answer, and whose connection stays open. */
const SILENCE_MS = 5000;
/** A response copies these from its request (RFC 3261 section 8.2.6.2), and goes to the sender alone. */
const COPIED = /^(?:Via|From|To|Call-ID|CSeq):.*\r\n/gim;

interface Target {
  name: string;
  ports: { http: number; https: number; sip: number; sips: number };
}

/** `user` and `secret` must be tokens. `source` is an address on loopback. */
interface Sender {
  user: string;
  secret: string;
  source: string;
  adminToken: string;
}

function httpMistakes({ user, secret, source, adminToken }: Sender): string[] {
  const request = (start: string, body = '', ...headers: string[]) =>
    [`${start} HTTP/1.1`, `Host: ${user}`, `X-Forwarded-For: ${source}`, `Cookie: ${secret}`]
      .concat(headers, 'Connection: close', `Content-Length: ${body.length}`, '', body)
      .join('\r\n');
  const basic = `Authorization: Basic ${btoa(`${user}:${secret}`)}`;
  const admin = `Authorization: Bearer ${adminToken}`;
  const fields = JSON.stringify({ user, token: secret, alias: secret, request: secret, [secret]: user });
  const posts = [
    ROUTES.signIn,
    ROUTES.accept,
    ACCOUNT_ROUTES.login,
    ACCOUNT_ROUTES.register,
    ACCOUNT_ROUTES.openRecovery,
    GUEST_ROUTES.pass,
  ];
  return [
    ...['', '/api/v1', '/guest', '/admin', '/%zz', '/..'].map((path) =>
      request(`GET ${path}/${user}?${secret}`),
    ),
    ...posts.flatMap((route) =>
      [fields, `{"${user}":${secret}`].map((body) => request(`POST ${route}`, body)),
    ),
    request(`POST ${ROUTES.signIn}`, JSON.stringify(oldSignIn(user, 'k'.repeat(43)))),
    request(`POST ${ROUTES.signIn}`, `{"__proto__":{"${user}":1}}`),
    request(`POST ${ROUTES.signIn}`, fields, `Content-Type: ${secret}`),
    request(`POST ${ROUTES.signIn}`, secret.repeat(400)),
    request(`PUT ${PUSH_ROUTE}`, fields, basic),
    request(`GET ${ROUTES.domains}/${user.repeat(40)}`, '', basic),
    request('GET /', '', `Range: bytes=99999999-${secret}`),
    request('GET /', '', `Expect: ${secret}`),
    request('GET /', '', `${user} ${secret}`),
    request(`${user} /${secret}`),
    request(
      `GET ${ROUTES.sip}`,
      '',
      'Connection: upgrade',
      'Upgrade: websocket',
      `Sec-WebSocket-Key: ${secret}`,
    ),
    request(`GET ${ADMIN_ROUTES.users}`, '', `Authorization: Bearer ${secret}`),
    request(
      `POST ${ADMIN_ROUTES.users}`,
      JSON.stringify({ action: 'reset', user: `${user} ${secret}` }),
      admin,
    ),
    request(`POST ${ADMIN_ROUTES.users}`, JSON.stringify({ action: secret, user }), admin),
    request(`POST ${ADMIN_ROUTES.import}`, `user\n${user}\n${user}\n`, admin, 'Content-Type: text/csv'),
    request(`POST ${ADMIN_ROUTES.import}`, `user\n${user}"${secret}\n"`, admin, 'Content-Type: text/csv'),
  ];
}

function sipMistakes(domain: string, { user, secret, source }: Sender): string[] {
  const uri = `sip:${user}@${domain}`;
  const request = (method: string, ...headers: string[]) =>
    [
      `${method} ${uri} SIP/2.0`,
      `Via: SIP/2.0/TCP ${source};branch=z9hG4bK${crypto.randomUUID()}`,
      `From: <${uri}>;tag=${secret}`,
      `To: <${uri}>`,
      `Call-ID: ${crypto.randomUUID()}`,
      `CSeq: 1 ${method}`,
      'Max-Forwards: 70',
      `Contact: <sip:${user}@${source};transport=tcp>`,
      `Subject: ${secret}`,
      ...headers,
      'Content-Length: 0\r\n\r\n',
    ].join('\r\n');
  return [
    ...['INVITE', 'MESSAGE', 'REFER', 'BYE', 'CANCEL', user].map((method) => request(method)),
    request('REGISTER', `Authorization: Digest username="${user}", response="${secret}`),
    request('REGISTER', `Expires: ${secret}`),
    request('OPTIONS', `${user} ${secret}`),
    request('OPTIONS', `To: <${secret}`),
    request('OPTIONS', `X-Long: ${secret.repeat(800)}`),
    request('INVITE').replaceAll(`sip:${user}`, `sip:~${secret}`),
    request('OPTIONS').replace('Content-Length: 0', `Content-Length: ${secret}`),
    request('OPTIONS').replace(uri, `${secret}:${user}`),
  ];
}

async function exchange(port: number, localAddress: string, request: string): Promise<string> {
  const socket = connect({ port, host: '127.0.0.1', localAddress });
  await once(socket, 'connect');
  let answer = '';
  socket.setTimeout(SILENCE_MS, () => socket.destroy()).write(request);
  socket.setEncoding('latin1').on('data', (text) => {
    answer += text;
    if (/^SIP\/2\.0 [2-6].*\r\n\r\n/ms.test(answer)) socket.destroy();
  });
  // A refusal may end in a reset.
  await new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  return answer;
}

export async function makeMistakes({ name, ports }: Target, sender: Sender): Promise<string[]> {
  const noise = `${sender.user} ${sender.secret}\r\n\r\n`;
  const requests = [
    ...httpMistakes(sender).map((text) => [ports.http, text] as const),
    ...sipMistakes(name, sender).map((text) => [ports.sip, text] as const),
    ...[ports.https, ports.sips].map((port) => [port, noise] as const),
  ];
  const answers = [];
  for (const [port, text] of requests) answers.push(await exchange(port, sender.source, text));
  return answers.map((answer) => (answer.startsWith('SIP') ? answer.replace(COPIED, '') : answer));
}
