/** Fuzz targets for the formats that are read without a key. `server/testing/fuzz/` runs them. */

import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { formatAddress, readAddress } from '../base/address.ts';
import { base64url, concat } from '../base/bytes.ts';
import { RATES } from '../boat/ladder.ts';
import { decodePayload, encodePayload } from '../boat/payload.ts';
import { decodeHeader, deriveFrameKey, FIRST_COUNTER, HEADER_LENGTH, sealFrame } from '../boat/sframe.ts';
import { Assembly, decodeInstall, decodeResponse, Outgoing, SLOT_LENGTH } from '../boat/slot.ts';
import { decodeMessage, encodeMessage } from '../call-keys/channel.ts';
import { contactLink, readContactLink } from '../call-keys/contact-link.ts';
import { CallKeyError } from '../call-keys/errors.ts';
import { readInCall } from '../call-keys/in-call.ts';
import * as entry from '../entry/messages.ts';
import { formatLink, readLink } from '../links/link.ts';
import { decodeClaim, decodeEnvelope, encodeClaim, encodeEnvelope, suiteOf } from '../sealed-id/format.ts';
import { now, valid } from '../sealed-id/testing/fixtures.ts';
import { formatChallenge, formatCredentials, parseChallenges, parseCredentials } from '../sip/digest.ts';
import { readRecoveryCode } from '../vault/recovery.ts';

const KEY = base64url(new Uint8Array(32).fill(7));
const BINDING = new Uint8Array(16).fill(1);
const holder = { address: { user: 'julia', domain: 'miniluv.org' }, keys: { sealing: KEY, signing: KEY } };
const fragmentOf = (link) => formatLink('', link).replace(/^[^#]*/, '');

/** What `read` makes of a text is what it makes of that, written again. */
const roundTrip = (read, write) => (input) => {
  const value = read(input.toString());
  if (value) assert.deepEqual(read(write(value)), value);
  return value;
};

const frameKey = deriveFrameKey(new Uint8Array(32), 2 ** 24);
const install = new Outgoing('install', 1, new Uint8Array(38).fill(9));

export const formats = {
  'sealed ID, envelope': {
    samples: [...new Map(valid.map(({ sealed }) => [sealed.length, sealed])).values()],
    read(input) {
      const text = input.toString();
      const envelope = decodeEnvelope(text);
      if (!envelope) return undefined;
      // A second spelling of one ID would get past the replay memory.
      assert.equal(encodeEnvelope(envelope.header, envelope.body), text);
      assert.equal(suiteOf(text), envelope.suite);
      return envelope;
    },
  },
  'sealed ID, claim': {
    samples: [undefined, BINDING].map((binding) =>
      encodeClaim({ user: 'winston.smith+records-department', expires: now + 300, binding }),
    ),
    read(input) {
      const claim = decodeClaim(input, now) ?? decodeClaim(input, now, BINDING);
      if (claim) assert.ok(input.equals(encodeClaim(claim)) && claim.expires > now);
      return claim;
    },
  },
  'Digest header': {
    samples: [
      'Basic realm=x, Digest realm="a\\"b", nonce=n, qop="auth-int, auth", algorithm=SHA-256, stale=TRUE',
      'Digest username="~a", realm="r", nonce="n", uri="sip:a,b", qop=auth, nc=00000001, cnonce="c", response="AB"',
    ],
    read(input) {
      const [challenges, credentials] = [
        parseChallenges(input.toString()),
        parseCredentials(input.toString()),
      ];
      assert.deepEqual(parseChallenges(challenges.map(formatChallenge).join()), challenges);
      assert.deepEqual(parseCredentials(credentials.map(formatCredentials).join()), credentials);
      return challenges[0] ?? credentials[0];
    },
  },
  'SFrame header': {
    samples: [sealFrame(frameKey, FIRST_COUNTER, BINDING)],
    read(input) {
      const header = decodeHeader(input);
      if (!header) return undefined;
      const written = sealFrame({ ...frameKey, kid: header.kid }, header.counter, BINDING);
      assert.ok(input.subarray(0, HEADER_LENGTH).equals(written.subarray(0, HEADER_LENGTH)));
      return header;
    },
  },
  'BoAT payload': {
    samples: RATES.map((rate) => {
      const slots = Array.from({ length: rate.slots }, () => install.nextSlot());
      return encodePayload({ rate, offset: 20, slots, packets: Array(1 + rate.copies).fill(BINDING) }, 120);
    }),
    read(input) {
      const payload = decodePayload(new Uint8Array(input));
      if (!payload) return undefined;
      const written = encodePayload(payload, concat(...payload.packets).length + payload.packets.length - 1);
      assert.ok(input.subarray(0, written.length).equals(written));
      assert.ok(payload.slots.every(({ length }) => length === SLOT_LENGTH));
      return payload;
    },
  },
  'BoAT slots': {
    samples: [concat(...[1, 2, 3, 4].map(() => install.nextSlot())), new Outgoing('response', 2).nextSlot()],
    read(input) {
      const assembly = new Assembly();
      let last;
      for (let at = 0; at + SLOT_LENGTH <= input.length; at += SLOT_LENGTH) {
        const message = assembly.add(input.subarray(at, at + SLOT_LENGTH));
        if (message?.kind === 'install') assert.equal(decodeInstall(message.body).share.length, 32);
        if (message?.kind === 'response') decodeResponse(message.body);
        last = message ?? last;
      }
      return last;
    },
  },
  'data channel message': {
    samples: [
      encodeMessage({ type: 'opening', opening: 'AAAA', confirmation: 'BBBB' }),
      encodeMessage({ type: 'sealed', data: KEY }),
    ],
    refusal: CallKeyError,
    read: roundTrip(decodeMessage, encodeMessage),
  },
  'in-call message': {
    samples: [
      { type: 'accepts', types: ['text', 'hold', 'bye'] },
      { type: 'text', body: 'Grüße 🎧' },
      { type: 'video', camera: { on: true, ssrc: 1, rtx: 2 }, screen: { on: false, ssrc: 4294967295 } },
      { type: 'transfer', target: holder.address },
    ].map((message) => JSON.stringify(message)),
    refusal: CallKeyError,
    read: roundTrip(readInCall, JSON.stringify),
  },
  address: {
    samples: [' SIP:Winston+x@Minitrue.org. ', 'julia@bücher.example', 'obrien'],
    read: roundTrip((text) => readAddress(text, 'miniluv.org'), formatAddress),
  },
  'contact link': {
    samples: [contactLink('https://a.test', holder)],
    read: roundTrip(readContactLink, (read) => contactLink('', read)),
  },
  'call link': {
    samples: [undefined, KEY].map((homeKey) =>
      fragmentOf({ domain: 'minitrue.org', alias: 'ab'.repeat(16), pin: KEY, homeKey }),
    ),
    read: roundTrip(readLink, fragmentOf),
  },
  'message in a channel': {
    samples: [
      entry.encodeMessage({ kind: 'sip' }, BINDING),
      entry.encodeMessage(
        { kind: 'request', id: 1, method: 'PUT', path: '/api/v1/vault', authorization: 'Basic YQ==' },
        BINDING,
      ),
      entry.encodeMessage({ kind: 'response', id: 1, status: 200 }, BINDING),
    ],
    // Whatever is thrown closes the channel.
    refusal: Error,
    read(input) {
      const { body, ...head } = entry.decodeMessage(new Uint8Array(input));
      return (
        isDeepStrictEqual(entry.decodeMessage(entry.encodeMessage(head, body)), { ...head, body }) ||
        Promise.reject('It changes when it is written again')
      );
    },
  },
  'recovery code': {
    samples: ['0123-4567-89AB-CDEF ghjk-mnpq-rstv-oIlz'],
    read(input) {
      const code = readRecoveryCode(input.toString());
      assert.equal(code?.length ?? 20, 20);
      return code;
    },
  },
};
