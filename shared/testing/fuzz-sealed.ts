/** Fuzz targets for what is sealed or signed: edited on its way, or by a sender who then seals it. */
import assert from 'node:assert/strict';
import { CompactSign } from 'jose';
import { base64url, concat, fromBase64url, randomBytes, utf8 } from '../base/bytes.ts';
import { importAesKey } from '../base/cipher.ts';
import { hpke } from '../base/hpke.ts';
import { pack, unpack } from '../base/layout.ts';
import { Chain } from '../boat/chain.ts';
import { Endpoint } from '../boat/endpoint.ts';
import { RATES } from '../boat/ladder.ts';
import { encodePayload } from '../boat/payload.ts';
import { Pictures } from '../boat/picture.ts';
import { FIRST_COUNTER, sealFrame } from '../boat/sframe.ts';
import { encodeInstall, encodeResponse, Outgoing } from '../boat/slot.ts';
import { openingKeyOf, signingKeyOf } from '../call-keys/account-keys.ts';
import { openAnswer, sealAnswer } from '../call-keys/answer.ts';
import { isCertificateOf, verifyCertificate } from '../call-keys/certificate.ts';
import { CallKeyError } from '../call-keys/errors.ts';
import { KeyExchange } from '../call-keys/exchange.ts';
import { beginLookup, createReplier } from '../call-keys/lookup.ts';
import { MessageChain } from '../call-keys/message-chain.ts';
import { greet, makeHome, NOW, TARGET } from '../call-keys/testing/people.ts';
import { DocumentError, verifyDocument } from '../federation/domain-document.ts';
import { LinkError, lock } from '../links/box.ts';
import { openCard } from '../links/card.ts';
import { foundLine, keysOf, openLine } from '../links/line.ts';
import { openNotice, sealNotice } from '../links/notice.ts';
import { createWebCryptoOpener } from '../sealed-id/open.ts';
import * as ids from '../sealed-id/testing/fixtures.ts';
import { readClaim } from '../sip/dialog-owner.ts';
import { newVault, openVault } from '../vault/vault.ts';

const SECRET = randomBytes(32);
const home = await makeHome('minitrue.org');
const [winston, julia] = await Promise.all(['winston', 'julia'].map(home.person));
const [signingKey, pin] = [await signingKeyOf(winston.keys), winston.keys.public.signing];
const signed = (typ, bytes, key = signingKey) =>
  new CompactSign(bytes).setProtectedHeader({ alg: 'EdDSA', typ }).sign(key);

/** Only the very text that was sealed opens. */
const onItsWay = (sample, open, oneIn, refusal = CallKeyError) => ({
  samples: [sample],
  refusal,
  oneIn,
  async read(input) {
    const opened = await open(input.toString());
    if (opened) assert.equal(input.toString(), sample);
    return opened && true;
  },
});

const hello = await greet(winston, julia);
const received = await hello.open();
const agreement = await sealAnswer(received, julia.fingerprint);
const juliasKey = await openingKeyOf(julia.keys);
const { sealing, signing } = julia.keys.public;
const HELLO = {
  info: concat(utf8('sotto hello v1\0julia@minitrue.org\0'), ...[sealing, signing].map(fromBase64url)),
  ...hello.psk,
};
const helloPlaintext = await hpke.Open(juliasKey, ...unpack(hello.sent.text, 18, 32, 612).slice(1), HELLO);

const opener = await createWebCryptoOpener(ids.domain, ids.keyPairs);
const sealedId = (suite) => ids.sealWith(suite, { user: 'winston', expires: ids.now + 1 });
const [lookup, reply] = [await beginLookup('d', ids.keys.ecies), await createReplier('d', ids.keyPairs)];
const vaultKey = await importAesKey(SECRET);
const line = await foundLine({ user: 'winston', keys: winston.keys }, { name: 'Desk', greeting: 'Hello' });
const lineKey = await signingKeyOf(keysOf(line)[0]);
const grant = await hpke.Seal(
  (await openingKeyOf(winston.keys)).publicKey,
  concat(SECRET, fromBase64url(line.pin), SECRET),
  {
    info: utf8('sotto line grant v1'),
  },
);

const [, epoch] = Chain.from(SECRET, 'caller');
const picture = new Pictures('video').seal(epoch, 0, utf8('a picture'));
const audioKey = epoch.key('audio', 0);
const payloadsOf = (...messages) =>
  messages.flatMap(([kind, body]) => {
    const [outgoing, payloads] = [new Outgoing(kind, 1, body), []];
    while (outgoing.repeats === 0)
      payloads.push(
        encodePayload(
          { rate: RATES[0], offset: 20, slots: [outgoing.nextSlot()], packets: [Uint8Array.of(1)] },
          1,
        ),
      );
    return payloads;
  });
const newCallee = () =>
  new Endpoint(0, { k0: SECRET, role: 'callee', policy: 'boat', lowData: false, random: () => 0 });
const share = fromBase64url(sealing);

export const sealed = {
  'sealed ID, RSA': onItsWay(await sealedId('rsa'), (text) => ids.read(opener, text), 50),
  'sealed ID, ECIES': onItsWay(await sealedId('ecies'), (text) => ids.read(opener, text), 50),
  'sealed ID, AES': onItsWay(await sealedId('aes'), (text) => ids.read(opener, text), 50),
  hello: { ...onItsWay(hello.sent.text, (text) => hello.open({ text }), 1), hasOneLength: true },
  'hello, sealed as edited': {
    samples: [helloPlaintext],
    refusal: CallKeyError,
    oneIn: 200,
    async read(input) {
      const { encapsulatedSecret, ctx } = await hpke.SetupSender(juliasKey.publicKey, HELLO);
      const text = pack(hello.psk.pskId, encapsulatedSecret, await ctx.Seal(input));
      const opened = await hello.open({
        text,
        tag: base64url(await ctx.Export(utf8(`target\0${TARGET}`), 16)),
      });
      await sealAnswer(opened, julia.fingerprint);
      const caller = await opened
        .identify(home, NOW)
        .catch((error) => assert.ok(error instanceof CallKeyError));
      assert.equal(caller !== undefined, input.equals(helloPlaintext));
      return true;
    },
  },
  answer: onItsWay(agreement.answer, (text) => openAnswer(hello.sent, text), 50),
  'certificate, signed as edited': {
    samples: [winston.certificate.subarray(0, -64)],
    refusal: CallKeyError,
    oneIn: 200,
    async read(input) {
      const signature = await crypto.subtle.sign(
        'Ed25519',
        signingKey,
        concat(utf8('sotto certificate v2\0d\0'), input),
      );
      const certificate = concat(input, new Uint8Array(signature));
      const holder = await verifyCertificate(certificate, { domain: 'd', signingKey: pin }, NOW);
      assert.ok(isCertificateOf(holder, certificate));
      return holder;
    },
  },
  'lookup, question': {
    samples: [lookup.question],
    refusal: CallKeyError,
    oneIn: 50,
    read: (input) => reply(input.toString(), { user: 'julia', certificate: julia.certificate }, TARGET),
  },
  'lookup, reply': onItsWay(
    await reply(lookup.question, { user: 'julia', certificate: julia.certificate }, TARGET),
    (text) => lookup.open(text, TARGET),
    50,
  ),
  'ML-KEM key': {
    samples: [new KeyExchange(await openAnswer(hello.sent, agreement.answer)).first.key],
    refusal: CallKeyError,
    oneIn: 200,
    read: (input) => new KeyExchange(agreement).receive({ type: 'kem-key', key: input.toString() }),
  },
  'sealed in-call message': onItsWay(
    await new MessageChain(SECRET, 'caller').seal('{}'),
    (text) => new MessageChain(SECRET, 'caller').open(text),
    50,
  ),
  'video frame': {
    samples: [picture],
    async read(input) {
      const opened = await new Pictures('video').open([epoch], new Uint8Array(input));
      assert.equal(opened !== undefined, input.equals(picture));
      return opened;
    },
  },
  'audio frames, sealed as edited': {
    samples: [
      payloadsOf(['probe'], ['install', encodeInstall({ share, origin: 20, roundTripMs: 9 })]),
      payloadsOf(['report', Uint8Array.of(50)], ['response', encodeResponse(1)], ['ack', share]),
    ].map((payloads) => concat(...payloads)),
    oneIn: 200,
    async read(input) {
      const [callee, length] = [newCallee(), payloadsOf(['probe'])[0].length];
      for (let at = 0; at < Math.min(input.length, 10 * length); at += length) {
        callee.open(at, sealFrame(audioKey, FIRST_COUNTER + at, input.subarray(at, at + length)));
        await callee.handshaking;
        assert.ok(callee.seal(at, SECRET) || callee.status.state === 'lost');
      }
      return callee.status.state === 'flowing' && callee.status.dropped === 0;
    },
  },
  'domain document, signed as edited': {
    samples: [
      JSON.stringify({
        ...{ version: 1, domain: 'd', sip: 'sip:d', signingKey: pin, exits: ['192.0.2.1'], expires: NOW + 1 },
        keys: [{ suite: 'ecies', id: 1, publicKey: sealing, notAfter: NOW }],
      }),
    ],
    refusal: DocumentError,
    oneIn: 200,
    read: async (input) =>
      verifyDocument({ signingKey: pin, signature: await signed('sotto-domain+json', input) }, 'd', NOW),
  },
  'claim to a call, signed as edited': {
    samples: ['{"callId":"one","count":1}'],
    oneIn: 200,
    read: async (input) => readClaim(await signed('sotto-claim-v1', input), pin, 'one'),
  },
  'vault, sealed as edited': {
    samples: [
      JSON.stringify({
        ...(await newVault()),
        contacts: { 'a@b': { keys: julia.keys.public, verified: true } },
      }),
    ],
    refusal: CallKeyError,
    oneIn: 200,
    async read(input) {
      const params = { name: 'AES-GCM', iv: randomBytes(12), additionalData: utf8('sotto vault v1') };
      return openVault(
        pack(params.iv, new Uint8Array(await crypto.subtle.encrypt(params, vaultKey, input))),
        vaultKey,
      );
    },
  },
  'card, signed as edited': {
    samples: [JSON.stringify({ sealing, greeting: 'Grüße' })],
    refusal: LinkError,
    oneIn: 200,
    read: async (input) =>
      openCard(await lock('sotto card v1', fromBase64url(pin), await signed('sotto card v1', input), 1), pin),
  },
  'roster, signed as edited': {
    samples: [JSON.stringify(line.roster)],
    refusal: LinkError,
    oneIn: 500,
    async read(input) {
      const roster = await lock(
        'sotto roster v1',
        SECRET,
        await signed('sotto roster v1', input, lineKey),
        1,
      );
      const stored = { id: line.id, roster, grant: pack(grant.encapsulatedSecret, grant.ciphertext) };
      return openLine(stored, { user: 'winston', keys: winston.keys });
    },
  },
  'link notice': onItsWay(
    await sealNotice({ alias: 'a', line: 'b' }, 'ab', 'offer'),
    (text) => openNotice(text, 'ab', 'offer'),
    50,
    LinkError,
  ),
};
