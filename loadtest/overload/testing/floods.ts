/** Clients that misbehave towards the test's own server. Each flood runs until its signal aborts. */
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { headerValue, parseMessage } from '../../../server/app/index.ts';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { formatCredentials, parseChallenges } from '../../../shared/sip/digest.ts';
import { openLink } from '../../generator/link.ts';
import { sealSenders } from '../../generator/pseudonyms.ts';

const TICK_MS = 20;
/** For each address and transport. */
const CONNECTIONS = 2;

/** Calls `act` so many times a second, or as often as this process can. */
async function repeat(signal, perSecond, act) {
  const start = performance.now();
  let done = 0;
  while (!signal.aborted) {
    const due = Math.min(done + perSecond / 10, ((performance.now() - start) / 1000) * perSecond);
    while (done < due) act(done++);
    await sleep(TICK_MS);
  }
  return done;
}

function register({ domain }, name, credentials = '') {
  const id = randomUUID();
  return (
    `REGISTER sip:${domain} SIP/2.0\r\nVia: SIP/2.0/TCP flood.invalid;branch=z9hG4bK${id}\r\n` +
    `From: <sip:${name}@${domain}>;tag=1\r\nTo: <sip:${name}@${domain}>\r\nCall-ID: ${id}\r\n` +
    `CSeq: 1 REGISTER\r\n${credentials}Content-Length: 0\r\n\r\n`
  );
}

/** Answers a real challenge wrongly, again and again, and comes back if it is thrown out. */
async function guesser(setup, site, access, name) {
  let challenge;
  let link;
  const connect = async () => {
    link = undefined;
    link = await openLink(access, {
      message(bytes) {
        challenge ??= parseChallenges(headerValue(parseMessage(bytes).headers, 'WWW-Authenticate') ?? '')[0];
      },
      closed: () => {
        if (link) link = null;
      },
    }).catch(() => null);
  };
  await connect();
  setup.defer(() => link?.close());
  link.send(register(site.home, name));
  while (!challenge) await sleep(TICK_MS, undefined, { signal: setup.signal });
  const fields = { ...challenge, username: name, uri: `sip:${site.home.domain}`, cnonce: randomUUID() };
  const response = randomBytes(challenge.algorithm === 'MD5' ? 16 : 32).toString('hex');
  return (count) => {
    if (link === null) void connect();
    const nc = (count + 1).toString(16).padStart(8, '0');
    link?.send(
      register(site.home, name, `Authorization: ${formatCredentials({ ...fields, nc, response })}\r\n`),
    );
  };
}

async function guessers(setup, site, from, name) {
  const all = [];
  for (const address of from) {
    for (const transport of ['udp', 'tcp', 'tls', 'wss']) {
      for (let index = 0; index < CONNECTIONS; index++) {
        all.push(await guesser(setup, site, site.access(transport, address), name));
      }
    }
  }
  return all;
}

function connect({ home, access }, localAddress, transport, secure) {
  const { port, context: secureContext } = access(transport);
  const options = { host: home.host, port, localAddress };
  return (secure ? tls.connect({ ...options, secureContext }) : net.connect(options))
    .on('error', () => {})
    .resume();
}

/** Wrong sign-ins under many names, one after another on a connection, without waiting for the answers. */
function signInGuesser(setup, site, address) {
  // A KE1 of OPAQUE: ristretto255's generator, a nonce, and the generator again.
  const point = Buffer.from('e2f2ae0a6abc4e71a884a961c500515f58e30b6aa582dd8db6a65945e08d2d76', 'hex');
  const request = Buffer.concat([point, randomBytes(32), point]).toString('base64url');
  let socket = connect(site, address, 'wss', true);
  setup.defer(() => socket.destroy());
  return (count) => {
    if (socket.destroyed) socket = connect(site, address, 'wss', true);
    const body = JSON.stringify({ user: `user${count % 199}`, request });
    const head = `POST ${ACCOUNT_ROUTES.login} HTTP/1.1\r\nHost: h\r\nContent-Length: ${body.length}\r\n\r\n`;
    if (socket.writable) socket.write(head + body);
  };
}

const inTurn = (senders, perSecond) => (signal) =>
  repeat(signal, perSecond, (count) => senders[count % senders.length](count));

const UPGRADE =
  `GET ${ROUTES.sip} HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n` +
  'Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: sip\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n';
const FILLER = 'x'.repeat(7000);
const HALF_SIP = `INVITE sip:user30@minitrue.test SIP/2.0\r\nSubject: ${FILLER}`;
/** The head of a masked text frame of 16 KiB (RFC 6455 section 5.2), and less than half of it. */
const HALF_FRAME = Buffer.concat([Buffer.from([0x81, 0xfe, 0x40, 0, 0, 0, 0, 0]), Buffer.from(FILLER)]);
/** A handshake record that promises 512 bytes, and the start of its ClientHello (RFC 8446 sections 5.1 and 4). */
const HALF_HELLO = Buffer.from([22, 3, 1, 2, 0, 1, 0, 1, 252, 3, 3]);

/** Each kind is the port's transport, whether to make a handshake, and what to send after each answer. */
function squatting(setup, site, from, kinds, perSecond) {
  const open = new Set();
  setup.defer(() => {
    for (const socket of open) socket.destroy();
  });
  const squat = async (count) => {
    const [transport, secure, first, second] = kinds[count % kinds.length];
    const socket = connect(site, from[Math.floor(count / kinds.length) % from.length], transport, secure);
    open.add(socket.on('close', () => open.delete(socket)));
    if (first) socket.write(first);
    if (second) socket.write(await once(socket, 'data').then(() => second));
  };
  // A connection that is refused is as good as any other.
  const run = (signal) => repeat(signal, perSecond, (count) => squat(count).catch(() => {}));
  return Object.assign(run, { open });
}

/** Each prepares a flood, and gives the function that runs it and resolves to the number of attempts. */
export const FLOODS = {
  async 'bad RSA pseudonyms'(setup, site, from) {
    const [{ name }] = await sealSenders(site.home, 'privasip1-rsa', 1, () => site.home.devices[0]);
    // It has the right form and key, and only the private-key operation shows that it is wrong.
    const spoilt = `${name.slice(0, 100)}${name[100] === 'A' ? 'B' : 'A'}${name.slice(101)}`;
    return inTurn(await guessers(setup, site, from, spoilt), 10_000);
  },

  async 'password guesses'(setup, site, from) {
    const signIns = from.flatMap((address) =>
      Array.from({ length: 8 }, () => signInGuesser(setup, site, address)),
    );
    return inTurn([...(await guessers(setup, site, from, 'user30')), ...signIns], 10_000);
  },

  'idle sockets': (setup, site, from) =>
    squatting(
      setup,
      site,
      from,
      [
        ['tcp', false],
        ['tls', false],
        ['tls', true],
        ['wss', false],
        ['wss', true],
        ['wss', true, UPGRADE],
      ],
      600,
    ),

  'half-sent messages': (setup, site, from) =>
    squatting(
      setup,
      site,
      from,
      [
        ['tcp', false, HALF_SIP],
        ['tls', false, HALF_HELLO],
        ['tls', true, HALF_SIP],
        ['wss', false, HALF_HELLO],
        ['wss', true, `GET / HTTP/1.1\r\nHost: h\r\nCookie: ${FILLER}`],
        ['wss', true, `POST ${ROUTES.signIn} HTTP/1.1\r\nHost: h\r\nContent-Length: 4000\r\n\r\n{`],
        ['wss', true, UPGRADE, HALF_FRAME],
      ],
      600,
    ),
};
