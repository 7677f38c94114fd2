import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { describe, expect, test } from 'vitest';
import { siblingRequest } from './syntax/build.ts';
import { hostPort } from './syntax/grammar.ts';
import { headerValues } from './syntax/message.ts';
import { eventually, startLive, TRANSPORTS } from './testing/live.ts';
import { fromCallee, header, inDialog, request, response, SDP } from './testing/messages.ts';

/** A registrar and a back-to-back user agent, with one caller and one registered callee. */
async function domain(transport, overrides) {
  const live = await startLive(overrides);
  const seen = { protocols: [], legs: undefined, proxy: '' };
  await live.route({
    register(req, res) {
      seen.proxy = `sip:${hostPort(req.source_address, req.source_port)};transport=${req.protocol};ob`;
      res.send(200, { headers: { Contact: `${req.get('Contact')};expires=600` } });
    },
    invite(req, res) {
      seen.protocols.push(req.protocol);
      const options = { proxy: seen.proxy, localSdpB: req.body };
      live.srf.createB2BUA(req, res, 'sip:bob@peer.test', options, {}, (error, legs) => {
        if (error) return;
        seen.legs = legs;
        legs.uas.on('destroy', () => legs.uac.destroy(() => {}));
        legs.uac.on('destroy', () => legs.uas.destroy(() => {}));
      });
    },
  });
  const [alice, bob] = [await live.peer(transport), await live.peer(transport)];
  bob.send(request('REGISTER', { Contact: '<sip:bob@peer.test>' }));
  await bob.next(200);

  const ring = async () => {
    const invite = request('INVITE', { 'Call-ID': 'a|b|c', 'Content-Type': 'application/sdp' }, SDP);
    alice.send(invite);
    const offer = await bob.next('INVITE');
    bob.send(response(offer, 180));
    await alice.next(180);
    return { invite, offer };
  };
  const call = async () => {
    const { offer } = await ring();
    const accepted = response(offer, 200, { 'Content-Type': 'application/sdp' }, { body: SDP });
    bob.send(accepted);
    const answer = await alice.next(200);
    alice.send(inDialog(answer, 'ACK', 1));
    await bob.next('ACK');
    await eventually(() => expect(seen.legs).toBeDefined());
    return { offer, accepted, answer };
  };
  return { ...live, alice, bob, seen, ring, call };
}

describe.each(TRANSPORTS)('drachtio-srf over %s', (transport) => {
  test('carries a call with its bodies unchanged, and the caller ends it', async () => {
    const { edge, ports, alice, bob, seen, call } = await domain(transport);
    const { offer, answer } = await call();
    expect(seen.protocols).toEqual([transport]);
    expect([offer.body, answer.body]).toEqual([SDP, SDP]);
    expect(header(answer, 'Contact')).toBe(`<sip:edge.test:${ports[transport]};transport=${transport}>`);
    expect(edge.stats().dialogs).toBe(2);

    alice.send(inDialog(answer, 'BYE', 2));
    await alice.next(200, 'BYE');
    await bob.next('BYE');
    expect(edge.stats().dialogs).toBe(0);
  });

  test('carries a request in the dialog, and the callee ends it', async () => {
    const { alice, bob, seen, call } = await domain(transport);
    const { accepted } = await call();
    const pending = seen.legs.uac.request({ method: 'INFO', body: 'é' });
    const info = await bob.next('INFO');
    bob.send(response(info, 200));
    expect([info.body, (await pending).status]).toEqual(['é', 200]);

    bob.send(fromCallee(accepted, 'BYE', 1));
    expect((await alice.next('BYE')).callId).toBe('a|b|c');
  });

  test('carries a CANCEL', async () => {
    const { alice, bob, ring } = await domain(transport);
    const { invite, offer } = await ring();
    alice.send(siblingRequest(invite, 'CANCEL'));
    await alice.next(487);
    expect((await bob.next('CANCEL')).via.branch).toBe(offer.via.branch);
    bob.send(response(offer, 487));
    await bob.next('ACK');
  });

  test('answers bad input and a ping, and the next call works', async () => {
    const { alice, call } = await domain(transport);
    alice.send('\r\n\r\n');
    await eventually(() => expect(alice.pongs).toBe(1));
    alice.send('not SIP\r\n\r\n');
    alice.send(request('MESSAGE', {}, 'x'.repeat(9000)));
    await alice.next(513);
    alice.send(request('MESSAGE', {}, 'x'.repeat(40_000)));
    await alice.next(513);
    alice.send(request('INVITE', { 'Max-Forwards': 'many' }));
    await alice.next(400);
    await call();
  });
});

const hasIpv6 = Object.values(networkInterfaces()).some((list) =>
  list.some(({ address }) => address === '::1'),
);

test.skipIf(!hasIpv6).each(['udp', 'tcp', 'wss'])('a call over %s and IPv6', async (transport) => {
  const { ports, call } = await domain(transport, { host: '::1', advertisedHost: '::1' });
  const { answer } = await call();
  expect(header(answer, 'Contact')).toBe(`<sip:[::1]:${ports[transport]};transport=${transport}>`);
});

test('a caller whose WebSocket closes has cancelled', async () => {
  const { alice, bob, ring } = await domain('wss');
  await ring();
  alice.close();
  expect(await bob.next('CANCEL')).toBeDefined();
});

test('a callee whose WebSocket closes is gone', async () => {
  const { alice, bob, ring } = await domain('wss');
  await ring();
  bob.close();
  expect(await alice.next(410)).toBeDefined();
});

test("a dialog that the edge ends emits 'destroy' with the reason", async () => {
  const { bob, seen, call } = await domain('ws');
  await call();
  const destroyed = once(seen.legs.uac, 'destroy');
  seen.legs.uac.request({ method: 'INFO' }, () => {});
  bob.send(response(await bob.next('INFO'), 481));
  expect((await destroyed)[1]).toBe('Peer has gone');
});

test('calls end with the control connection', async () => {
  const { edge, alice, bob, call, disconnect } = await domain('tcp');
  await call();
  disconnect();
  await Promise.all([alice.next('BYE'), bob.next('BYE')]);
  expect(edge.stats().dialogs).toBe(0);
});

test.each(TRANSPORTS)('closing the edge hangs up over %s', async (transport) => {
  const { edge, alice, bob, call, disconnect } = await domain(transport);
  // A BYE waits for the caller's ACK, which the edge has read once it answers her next request.
  alice.send(inDialog((await call()).answer, 'INFO', 2));
  await alice.next(200, 'INFO');
  disconnect();
  await edge.close();
  expect(await Promise.all([alice.next('BYE'), bob.next('BYE')])).toHaveLength(2);
});

test('two Digest challenges leave as two lines', async () => {
  const { route, peer } = await startLive();
  const challenges = ['SHA-256', 'MD5'].map(
    (name) => `Digest realm="a, Digest b", qop="auth", algorithm=${name}`,
  );
  await route({ register: (_req, res) => res.send(401, { headers: { 'WWW-Authenticate': challenges } }) });
  const phone = await peer('udp');
  phone.send(request('REGISTER'));
  expect(headerValues((await phone.next(401)).headers, 'WWW-Authenticate')).toEqual(challenges);
});
