import { once } from 'node:events';
import { connect as connectTcp, createServer } from 'node:net';
import { expect, test, vi } from 'vitest';
import { createAuthority, issueCertificate } from '../domain/authority.ts';
import { startEdge } from '../edge/index.ts';
import { startHome } from '../testing/home.ts';
import { connect, talk } from '../testing/phone.ts';

test('a lost control connection ends the calls, and the next one works when it is back', async () => {
  const home = await startHome('minitrue.test');
  const [host, secret, base] = ['127.0.0.1', 'secret', home.ports.http + 20];
  const edge = await startEdge({
    secret,
    host,
    advertisedHost: host,
    controlPort: base,
    ports: { udp: base + 1, tcp: base + 1, tls: base + 2, ws: base + 3, wss: base + 4 },
    tls: await issueCertificate(await createAuthority(home.name), [host]),
    dial: async () => undefined,
    onError: (error) => home.logs.push(error),
  });
  const links = [];
  const cable = createServer((near) => {
    const far = connectTcp(base, host);
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) links.push(socket.on('error', () => {}));
  });
  await once(cable.listen(0, host), 'listening');
  try {
    await home.restart({ drachtio: { host, port: cable.address().port, secret } });
    home.ports.sip = base + 1;
    const [caller, talking, ringing] = [await home.phone(), await home.registered(), await home.registered()];
    await connect(caller, talking);
    const call = await caller.call(ringing);
    ringing.respond(await ringing.receive('INVITE'), 180);
    await call.ringing();

    for (const socket of links) socket.resetAndDestroy();
    expect((await call.final()).status).toBe(503);
    await ringing.receive('CANCEL');
    for (const phone of [caller, talking]) phone.respond(await phone.receive('BYE'), 200);

    await vi.waitFor(() => expect(links).toHaveLength(4), 10_000);
    await vi.waitUntil(async () => (await fetch(`${home.url}/healthz`)).ok, 10_000);
    expect((await talk(caller, talking)).answer.status).toBe(200);
    expect(home.logs).toEqual([expect.stringContaining('was lost')]);
  } finally {
    await home.close();
    await edge.close();
    cable.close();
  }
});
