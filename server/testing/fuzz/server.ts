/** All else that the server reads. */
import assert from 'node:assert/strict';
import { KeyObject, sign } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isIP } from 'node:net';
import { Duplex, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { pack, unpack } from '../../app/backup/container.ts';
import { now } from '../../base/clock.ts';
import { parseConfig } from '../../base/config/load.ts';
import { OperatorError } from '../../base/errors.ts';
import { sha256 } from '../../base/hashes.ts';
import { Nonces } from '../../calls/admission/nonces.ts';
import { userColumn } from '../../home/accounts/sheet.ts';
import { verifyOrigin } from '../../home/federation/origin.ts';
import { GuestPasses } from '../../home/links/guest-passes.ts';
import { readEndpoint } from '../../home/push/endpoint.ts';
import { readHello } from '../../http/ports/client-hello.ts';
import { Proxies } from '../../http/ports/proxy.ts';
import * as stun from '../../relay/client/stun.ts';
import { allocate, overConnection, TurnError } from '../../relay/client/turn-client.ts';
import { formatToken, readToken } from '../../relay/token.ts';
import { formatHop, readHop } from '../../sip/protocol/hop.ts';
import { readParty, uriOf } from '../../sip/protocol/party.ts';
import { RedisCipher } from '../../storage/redis/cipher.ts';
import { createReplayMemory } from '../../storage/state/replay.ts';
import { howeverSplit } from './splits.ts';

const clientHello = await new Promise<Buffer>((write) => {
  const socket = new Duplex({ read() {}, write });
  connect({ socket, servername: 'turn.test', ALPNProtocols: ['h2', 'stun.turn'], ciphers: 'AES128-SHA' });
});

const ID = Buffer.concat([stun.MAGIC_COOKIE, Buffer.alloc(12, 7)]);
const granted = (host) =>
  stun.encode(0x103, ID, [[stun.Attribute.relayed, stun.encodeAddress({ host, port: 9 }, ID)]]);
const refused = stun.encode(0x113, ID, [[stun.Attribute.error, Buffer.of(0, 0, 4, 86)]]);
const channelData = stun.item(0x4000, Buffer.from('media'));

function turnMessagesOf(chunks) {
  const [socket, messages] = [Object.assign(new EventEmitter(), { setNoDelay: () => socket }), []];
  void overConnection(socket)((message) => messages.push(message));
  for (const chunk of chunks) socket.emit('data', chunk);
  return messages;
}

const CONFIG = `version = 1
domain = "minitrue.org"
[ports]
http = 8080
https = 8443
sip = 5060
sips = 5061
control = 9022
media = { first = 16384, last = 16639 }
[relay]
permitted_peers = ["192.0.2.0/24", "::1"]
[push]
permitted_origins = ["https://push.test:8443"]
[ordinary]
resolvers = ["[::1]:5353"]
call = ["miniluv.org", "*"]
transports = ["tls"]
`;

const proxies = new Proxies(['127.0.0.1']);
const [passes, cipher] = [new GuestPasses('realm', 'secret'), new RedisCipher('secret')];
const nonces = new Nonces(createReplayMemory());
const domainKey = await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
const base64url = (bytes) => Buffer.from(bytes).toString('base64url');

/** Only the very text that the server made is accepted, and that only until it expires. */
function unforgeable(make, read, bytesOf = (text) => text) {
  let made;
  return {
    get samples() {
      made = make();
      return [made];
    },
    read(input) {
      const result = read(input.toString());
      if (result) assert.deepEqual(bytesOf(input.toString()), bytesOf(made));
      return result;
    },
  };
}

const backup = await buffer(pack([Buffer.from('tables')]));

export const server = {
  'TLS ClientHello': {
    samples: [clientHello],
    read(input, random) {
      const [hello, early] = [readHello(input), readHello(input.subarray(0, random() * input.length))];
      if (early) assert.deepEqual(early, hello);
      return hello?.serverName === undefined ? undefined : hello;
    },
  },
  'STUN response': {
    samples: [granted('192.0.2.1'), granted('2001:db8::1')],
    refusal: stun.StunError,
    read(input) {
      const value = stun.attributesOf(input).get(stun.Attribute.relayed);
      const endpoint = value && stun.decodeAddress(value, ID);
      if (endpoint) assert.deepEqual(stun.decodeAddress(stun.encodeAddress(endpoint, ID), ID), endpoint);
      return endpoint;
    },
  },
  'TURN client, on a stream': {
    samples: [Buffer.concat([refused, channelData, granted('192.0.2.1')])],
    read: (input, random) => howeverSplit(input, random, turnMessagesOf).length === 3,
  },
  'TURN client, allocating': {
    samples: [granted('192.0.2.1'), Buffer.concat([granted('2001:db8::1'), stun.item(0x0a, Buffer.of(4))])],
    refusal: stun.StunError,
    oneIn: 20,
    async read(input) {
      // A refusal follows each response, so that no request waits for one that was dropped.
      const dial = async (receive) => ({
        send(request) {
          for (const response of [Buffer.from(input), Buffer.from(refused)]) {
            stun.idOf(request).copy(response, Math.min(4, response.length));
            receive(response);
          }
        },
        close() {},
      });
      return allocate(dial, { username: 'u', credential: 'c' }).then(
        ({ relayed }) => relayed,
        (error) => (error instanceof TurnError ? undefined : Promise.reject(error)),
      );
    },
  },
  'X-Forwarded-For': {
    samples: ['10.0.0.1, 192.0.2.1', '::ffff:192.0.2.1', 'a,2001:db8::1', 'fe80::1%eth0'],
    read(input) {
      const headers = { 'x-forwarded-for': input.toString('latin1') };
      const source = proxies.sourceOf({ socket: { remoteAddress: '127.0.0.1' }, headers });
      assert.ok(isIP(source));
      return source !== '127.0.0.1' && source;
    },
  },
  'party and next hop': {
    samples: ['sip:%61lice:pw@Minitrue.org.;user=x', 'sips:[2001:db8::1]:5061', 'sip:p.test:1;transport=tcp'],
    read(input) {
      const [party, hop] = [readParty(input.toString()), readHop(input.toString())];
      if (party) assert.deepEqual(readParty(uriOf(party)), party);
      if (hop) assert.deepEqual(readHop(formatHop(hop)), hop);
      return party ?? hop;
    },
  },
  'push endpoint': {
    samples: ['https://push.example.org/a?b', 'https://[2600::1]:443/', 'https://11.0.0.1./é'],
    read(input) {
      const url = readEndpoint(input.toString(), [])?.url;
      if (url) assert.ok(url.protocol === 'https:' && readEndpoint(url.href, []));
      return url?.origin;
    },
  },
  'relay token': {
    samples: ['https://minitrue.org:8443/a//b/', 'http://[::1]/.well-known/sotto.json'],
    refusal: OperatorError,
    read: (input) => readToken(formatToken({ home: { url: input.toString(), ca: null }, invitation: 'x' })),
  },
  'Digest nonce': unforgeable(
    () => nonces.issue('source'),
    (text) => nonces.expiryOf(text, 'source'),
  ),
  'guest pass': unforgeable(
    () => passes.issue('ab'.repeat(16)).username,
    (text) => passes.read(text),
  ),
  'order between nodes': Object.assign(
    unforgeable(
      () => cipher.seal({ id: 1 }, 'order'),
      (text) => cipher.open(text, 'order'),
      (text) => Buffer.from(text, 'base64url'),
    ),
    { oneIn: 10 },
  ),
  'Sotto-Origin, signed as edited': {
    samples: ['{"alg":"EdDSA","typ":"sotto-origin","iat":"$now","jti":"one"}'],
    oneIn: 20,
    read(input) {
      const header = base64url(input.toString().replace('"$now"', now()));
      const signed = `${header}.${base64url(['INVITE', 'a', 'b', sha256('')].join('\n'))}`;
      const signature = base64url(sign(null, Buffer.from(signed), KeyObject.from(domainKey.privateKey)));
      const parts = { method: 'INVITE', from: 'a', uri: 'b', body: '' };
      assert.equal(verifyOrigin(input.toString(), parts, domainKey.publicKey), undefined);
      return verifyOrigin(`${header}..${signature}`, parts, domainKey.publicKey);
    },
  },
  'CSV of users': {
    samples: ['\ufeffsep=;\r\nName;User\r\n"Smith; W";winston\r\n\r\nJ;julia\r\n', 'user\nobrien\n'],
    oneIn: 50,
    read(input) {
      const { cells, faults } = userColumn(input);
      return faults.length === 0 && cells.map(({ text }) => text);
    },
  },
  'sotto.toml': {
    samples: [CONFIG],
    refusal: OperatorError,
    oneIn: 20,
    read: (input) => parseConfig(input.toString(), 'sotto.toml', {}),
  },
  'backup container': {
    samples: [backup],
    refusal: OperatorError,
    oneIn: 200,
    async read(input) {
      await buffer((await unpack(Readable.from([input]), 'backup')).body);
      assert.deepEqual(input, backup);
      return true;
    },
  },
};
