/** Where the manual's set-up sends, when another domain's Contact, Record-Route and Via name a private service. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { fromManual } from '../../../e2e/interop/manual.ts';
import { Daemon } from '../../../e2e/support/daemon.ts';
import { findProgram } from '../../../loadtest/find-program.ts';
import { startForbiddenService } from '../../testing/forbidden-service.ts';
import { startHome } from '../../testing/home.ts';
import { connectPhone, sdp } from '../../testing/phone.ts';
import { headerValue, headerValues, parseMessage, StreamFramer } from '../edge/index.ts';
import { certificateIn, startDrachtio } from './testing/drachtio.ts';

const [drachtio, kamailio] = [findProgram('drachtio'), findProgram('kamailio')];

describe.skipIf(!drachtio || !kamailio)('(skipped unless `drachtio` and `kamailio` are on PATH)', () => {
  const closers = [];
  const heard = [];
  let home;
  let forbidden;
  let user;

  beforeAll(async () => {
    home = await startHome('minitrue.test');
    closers.push(home.close);
    await home.stop();
    const { folder } = home.domain;
    const [control, sip, sips, ws, port, farPort, trapPort] = [10, 11, 12, 13, 14, 15, 16].map(
      (n) => home.ports.http + n,
    );
    const engine = await startDrachtio(drachtio, folder, { control, sip, sips, ws });
    closers.push(() => engine.daemon.kill());

    const certificate = await certificateIn(folder);
    await writeFile(join(folder, 'fullchain.pem'), certificate.cert);
    await writeFile(join(folder, 'privkey.pem'), certificate.key);
    const file = join(folder, 'kamailio.cfg');
    const config = (await fromManual('drachtio.md', 'kamailio.cfg'))
      .replace('192.0.2.1:5061', `127.0.0.1:${home.ports.sips}`)
      .replace(/:(5070|5075)\b/g, (_, given) => `:${given === '5070' ? sip : port}`)
      .replaceAll('/etc/drachtio', folder);
    await writeFile(file, config);
    const filter = new Daemon(kamailio, ['-DD', '-E', '-f', file, '-Y', folder, '-w', folder]);
    closers.push(() => filter.stop());
    (await filter.ready(() => connectPhone(home, {}, { transport: 'tls' }))).close();
    await home.restart({ drachtio: { ...engine.address, filter: { host: '127.0.0.1', port } } });

    const far = tls.createServer(certificate, (socket) => {
      const message = (bytes) => heard.push({ ...parseMessage(bytes), socket });
      const framer = new StreamFramer({ message, ping() {} });
      socket.on('data', (bytes) => framer.push(bytes)).on('error', () => {});
    });
    await once(far.listen(farPort, '127.0.0.1'), 'listening');
    forbidden = await startForbiddenService(trapPort);
    closers.push(() => far.close(), forbidden.close);
    const via = `sips:127.0.0.1:${farPort}`;
    await home.domain.peers.add('miniluv.test', { url: `https://127.0.0.1:${farPort}`, via });
    user = await home.registered({ transport: 'ws' });
  });
  afterAll(async () => {
    await home.stop();
    for (const close of closers.reverse()) await close();
  });

  const next = (method) => vi.waitUntil(() => heard.find((m) => m.method === method), 10_000);
  const lures = (transport) => ({
    Contact: `<sip:${forbidden.address};transport=${transport}>`,
    'Record-Route': `<sip:${forbidden.address};transport=${transport};lr>`,
  });

  function answer({ socket, headers }, more, vias = headerValues(headers, 'Via')) {
    const [from, to, id, cseq] = ['From', 'To', 'Call-ID', 'CSeq'].map((name) => headerValue(headers, name));
    const fields = {
      Via: vias.join(),
      From: from,
      To: to.includes('tag=') ? to : `${to};tag=far`,
      'Call-ID': id,
      CSeq: cseq,
      ...more,
    };
    const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}\r\n`);
    const body = `Content-Type: application/sdp\r\nContent-Length: ${Buffer.byteLength(sdp('far'))}\r\n\r\n${sdp('far')}`;
    socket.write(`SIP/2.0 200 OK\r\n${lines.join('')}${body}`);
  }

  test.each(['udp', 'tcp'])('a call to it stays on its hop, though it names %s', async (transport) => {
    heard.length = 0;
    const call = await user.call({ home: { name: 'miniluv.test' }, user: 'obrien' });
    const invite = await next('INVITE');
    const [own] = headerValues(invite.headers, 'Via');
    answer(invite, lures(transport), [
      own,
      'SIP/2.0/TCP 127.0.0.1;branch=z9hG4bKstray',
      `SIP/2.0/${transport.toUpperCase()} ${forbidden.address}`,
    ]);
    answer(invite, lures(transport));
    invite.socket.end();
    const answered = await call.final();
    await user.inDialog(answered, 'BYE').final();
    await vi.waitUntil(() => forbidden.reached.length > 0 || heard.some((m) => m.method === 'BYE'), 10_000);
    expect(forbidden.reached).toEqual([]);
    answer(await next('BYE'), {});
    expect(headerValue(invite.headers, 'Sotto-Hop')).toBeUndefined();
  });

  test.each(['udp', 'tcp'])(
    'a call from it stays on its connection, though it names %s',
    async (transport) => {
      const far = await connectPhone(home, {}, { transport: 'tls' });
      const uri = `sip:${user.user}@${home.name}`;
      const headers = {
        From: '<sip:obrien@minipax.test>;tag=1',
        To: `<${uri}>`,
        'Call-ID': randomUUID(),
        ...lures(transport),
      };
      const call = far.send({ method: 'INVITE', uri, body: sdp(), headers });
      const invite = await user.receive('INVITE');
      user.respond(invite, 200, sdp());
      expect((await call.final()).status).toBe(200);
      await user.inDialog(invite, 'BYE').final();
      await vi.waitUntil(
        () => forbidden.reached.length > 0 || far.seen.some((m) => m.method === 'BYE'),
        10_000,
      );
      expect(forbidden.reached).toEqual([]);
      far.respond(await far.receive('BYE'), 200);
      far.close();
    },
  );
});
