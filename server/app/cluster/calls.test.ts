import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import tls from 'node:tls';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { localCertificate } from '../../base/certificates/certificates.ts';
import { enrol } from '../../home/accounts/devices.ts';
import { guest, lineOf, member } from '../../home/links/testing/people.ts';
import { isRelayAvailable } from '../../relay/addon/relay.ts';
import { headerValue, parseMessage, StreamFramer } from '../../sip/edge/index.ts';
import { RedisCipher } from '../../storage/redis/cipher.ts';
import { startHome } from '../../testing/home.ts';
import { connect, connectPhone, decline, sdp, talk, targetFor } from '../../testing/phone.ts';
import { startPushService } from '../../testing/push-service.ts';
import { sharedServers, withServers } from '../../testing/stores.ts';

/** Stands at the address that a node has published, and reads what is said inside TLS. */
async function tap(node) {
  const requests = [];
  const { config, folder } = node.domain;
  const { certificate } = await localCertificate(folder, config);
  const server = tls.createServer(certificate, (near) => {
    const far = tls.connect(config.ports.sips, '127.0.0.1', { ca: node.ca });
    const framer = new StreamFramer({ message: (bytes) => requests.push(bytes.toString()), ping() {} });
    near.on('data', (bytes) => framer.push(bytes));
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) socket.on('error', () => {});
  });
  await once(server.listen(config.ports.sips, config.cluster.address), 'listening');
  return { requests, lastInvite: () => requests.findLast((text) => text.startsWith('INVITE')), server };
}

withServers('two nodes', () => {
  let a;
  let b;
  let hop;
  let push;
  beforeAll(async () => {
    push = await startPushService();
    a = await startHome('minitrue.org', `[push]\npermitted_origins = ["${push.origin}"]\n`, {});
    b = await a.addNode({ address: '127.0.0.2' });
    hop = await tap(b);
  });
  afterAll(async () => {
    await Promise.all([a.close(), b.close(), push.close()]);
    hop.server.close();
  });

  test.each(MODES)('a call in %s crosses, and the hop names nobody', async (mode) => {
    const [caller, callee] = [await a.phone({ mode }), await b.registered({ mode, transport: 'ws' })];
    const body = sdp();
    const { invite, answer } = await talk(caller, callee, { body });
    expect([invite.body, answer.body, invite.get('Sotto-Mode')]).toEqual([body, sdp('answer'), mode]);
    expect(invite.get('From').includes(caller.user)).toBe(mode === 'plain');
    expect(invite.text).not.toMatch(/Sotto-Node/i);
    expect(hop.lastInvite()).toContain(body);
    expect(hop.requests.join()).not.toMatch(/someone|handset|sip:~/);
    await Promise.all([a.idle(), b.idle()]);
  });

  test('with the longest pseudonyms and an offer of 2 KB, the hop stays under 4 KB', async () => {
    const [caller, callee] = [await a.phone({ mode: 'privasip2-rsa' }), await b.registered()];
    const body = sdp('x'.repeat(2000));
    await talk(caller, callee, { body, headers: { 'Sotto-Hello-Tag': 'x'.repeat(22) } });
    expect(Buffer.byteLength(hop.lastInvite())).toBeLessThan(4096);
  });

  test('a re-INVITE and the callee’s BYE cross', async () => {
    const [caller, callee] = [await a.phone(), await b.registered()];
    const { invite, answer } = await connect(caller, callee);
    const again = caller.inDialog(answer, 'INVITE', sdp('again'));
    const offer = await callee.receive('INVITE');
    callee.respond(offer, 200, sdp('agreed'));
    expect([offer.body, (await again.final()).body]).toEqual([sdp('again'), sdp('agreed')]);
    await callee.inDialog(invite, 'BYE').final();
    caller.respond(await caller.receive('BYE'), 200);
    await Promise.all([a.idle(), b.idle()]);
  });

  test('devices on both nodes ring, and the one that loses hears why', async () => {
    const [caller, near] = [await a.phone(), await a.registered()];
    const far = await b.registered({ user: near.user });
    const call = await caller.call(near);
    const [nearInvite, farInvite] = [await near.receive('INVITE'), await far.receive('INVITE')];
    far.respond(farInvite, 180);
    await call.ringing();
    near.respond(nearInvite, 200, sdp());
    const answer = await call.final();
    expect((await far.receive('CANCEL')).get('Reason')).toBe('SIP;cause=200');
    far.respond(farInvite, 487);
    await caller.inDialog(answer, 'BYE').final();
    await Promise.all([a.idle(), b.idle()]);
  });

  test('a refusal crosses, and a closed connection is forgotten by both', async () => {
    const [caller, callee] = [await a.phone(), await b.registered()];
    const call = await caller.call(callee);
    await decline(callee);
    expect((await call.final()).status).toBe(603);
    callee.close();
    await vi.waitFor(async () => {
      const last = hop.lastInvite();
      expect(await a.ringBriefly(() => caller.call(callee))).toBe(408);
      expect(hop.lastInvite()).toBe(last);
    }, 10_000);
  });

  test('a shared line rings its member, and keeps one queue, wherever each of them is', async () => {
    const owner = await member(b);
    const [{ alias }, browser] = [await lineOf(owner), await owner.browser()];
    const [first, second] = [await guest(a, alias), await guest(b, alias)];
    const call = await first.dial();
    const invite = await browser.receive('INVITE');
    const waiting = await second.dial();
    expect(await second.waits()).toBe(1);
    waiting.cancel();
    await waiting.final();
    browser.respond(invite, 200, sdp());
    expect((await first.inDialog(await call.final(), 'BYE').final()).status).toBe(200);
    browser.respond(await browser.receive('BYE'), 200);
  });

  test('a browser that one node wakes is rung when it registers at the other', async () => {
    const { user } = await a.addUser();
    const credentials = await enrol(a.domain.db, user, a.name, 'browser');
    const [{ id: device }] = await a.domain.devices.of(user);
    const { x, y, d } = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
      format: 'jwk',
    });
    const point = Buffer.concat([Buffer.of(4), ...[x, y].map((half) => Buffer.from(half, 'base64url'))]);
    await b.domain.push.put({
      device,
      endpoint: push.origin,
      publicKey: point.toString('base64url'),
      privateKey: d,
    });
    const call = await (await a.phone()).call({ home: a, user });
    await vi.waitFor(() => expect(push.pushes).toHaveLength(1), 10_000);
    const tab = await connectPhone(b, credentials, { transport: 'ws' });
    await tab.register();
    await decline(tab);
    expect((await call.final()).status).toBe(603);
  });

  test('a target that one node has spent is refused by the other', async () => {
    const mode = 'privasip2-ecies';
    const [caller, thief, callee] = [await a.phone({ mode }), await b.phone({ mode }), await b.registered()];
    const body = sdp();
    const target = await targetFor(callee, body);
    await talk(caller, callee, { body, target });
    expect((await (await thief.call(callee, { body, target })).final()).status).toBe(480);
    expect(callee.rings()).toBe(1);
    await talk(thief, callee, { body });
  });

  test('one node’s challenge can be answered at the other, once', async () => {
    const [here, there] = [await a.phone(), await b.phone()];
    const request = await here.prepareRegister();
    expect((await there.send(request).final()).status).toBe(200);
    expect((await here.send(request).final()).status).toBe(401);
  });

  test('nobody else can use the hop: with a captured order, a moved one or their own', async () => {
    const [caller, callee] = [await a.phone(), await b.registered()];
    const body = sdp();
    await talk(caller, callee, { body });
    const captured = headerValue(parseMessage(Buffer.from(hop.lastInvite())).headers, 'Sotto-Node');
    const forged = `1.${new RedisCipher('another secret').seal({ id: 'x', expires: 2 ** 31 }, 'order')}`;
    for (const [node, order, offer] of [
      [b, captured, body],
      [b, captured, sdp()],
      [a, captured, body],
      [b, forged, body],
      [b, '1.', body],
    ]) {
      const stranger = await node.phone();
      const From = '<sip:minitrue.org>;tag=1';
      const headers = { From, To: '<sip:minitrue.org>', 'Call-ID': stranger.user, 'Sotto-Node': order };
      const sent = stranger.send({ method: 'INVITE', uri: 'sip:minitrue.org', body: offer, headers });
      expect((await sent.final()).status).toBe(403);
    }
    expect(callee.rings()).toBe(1);
  });

  test('Redis is told no name, device or address', async () => {
    const redis = new Redis((await sharedServers()).redis, { protocol: 2 });
    const monitor = await redis.monitor();
    onTestFinished(() => [redis, monitor].forEach((client) => void client.disconnect()));
    const said = [];
    monitor.on('monitor', (_, words) => said.push(words.join(' ')));
    const [caller, callee] = [await a.phone(), await b.registered()];
    await talk(caller, callee);
    await redis.echo('over');
    await vi.waitFor(() => expect(said).toContain('echo over'));
    const [{ id }] = await a.domain.devices.of(callee.user);
    expect(said.join()).toMatch(/hset .*:user:.*:spent:/s);
    expect(said.join()).not.toMatch(new RegExp(`someone|minitrue|127\\.0\\.0|${id}`));
  });

  test('a node that is stopping sends away those who are in no call', async () => {
    const [caller, callee] = [await a.phone(), await b.registered({ transport: 'ws' })];
    const idle = await b.registered({ transport: 'ws' });
    const { answer } = await connect(caller, callee);
    const drained = b.drain();
    await idle.closed;
    await caller.inDialog(answer, 'BYE').final();
    callee.respond(await callee.receive('BYE'), 200);
    await drained;
  });

  test.skipIf(!isRelayAvailable())('each node has a relay, and both hand out whichever runs', async () => {
    const { credentials } = await a.phone();
    async function offered(node, domain) {
      const { access } = await (
        await node.api('/api/v1/relays', { as: credentials, body: { domain } })
      ).json();
      return access.map(({ urls }) => Number(/:(\d+)\?/.exec(urls[0])[1]));
    }
    const domains = Array.from({ length: 24 }, (_, index) => `peer${index}.example`);
    const choices = (node) => Promise.all(domains.map((domain) => offered(node, domain)));
    expect(await choices(a)).toEqual(await choices(b));
    expect(new Set((await choices(a)).flat())).toEqual(new Set([a.ports.turn, b.ports.turn]));
    await b.stop();
    expect(new Set((await choices(a)).flat())).toEqual(new Set([a.ports.turn]));
  });

  test('no log names a user or an address', () => {
    expect([...a.logs, ...b.logs].join()).not.toMatch(/someone|127\.0\.0/);
  });
});
