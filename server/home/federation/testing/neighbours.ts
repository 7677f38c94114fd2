import { expect, vi } from 'vitest';
import { ADMIN_ROUTES } from '../../../../shared/api/admin.ts';
import { startFaultyProxy } from '../../../testing/faulty-proxy.ts';
import { startHome } from '../../../testing/home.ts';
import { talk } from '../../../testing/phone.ts';
import { makeAdminToken } from '../../accounts/admin-token.ts';

/** A home that reaches its peer's SIP port and document over two cables. `defer` takes what closes them. */
export async function startNeighbours(defer) {
  const [home, peer] = await Promise.all([startHome('minitrue.test'), startHome('miniluv.test')]);
  const [sip, web] = await Promise.all(
    [peer.ports.sip, peer.ports.http].map((port) => startFaultyProxy({ host: '127.0.0.1', port })),
  );
  defer(async () => {
    for (const faultyProxy of [sip, web]) faultyProxy.close();
    await Promise.all([home.close(), peer.close()]);
  });
  await home.domain.peers.add(peer.name, {
    url: `http://${web.address}`,
    via: `sip:${sip.address};transport=tcp`,
  });
  await peer.domain.peers.add(home.name, { url: home.url });
  const [caller, callee] = [await home.phone(), await peer.registered()];
  const headers = { authorization: `Bearer ${await makeAdminToken(home.domain.db)}` };
  const health = async () => (await fetch(home.url + ADMIN_ROUTES.health, { headers })).json();

  return {
    home,
    peer,
    sip,
    web,
    caller,
    callee,

    /** The operator is told once, and calls within the domain go on. */
    async expectOutage(what, code) {
      const down = { state: 'ready', unreachablePeers: [peer.name] };
      await vi.waitFor(async () => expect(await health()).toMatchObject(down), 10_000);
      const lines = home.logs.map((line) => JSON.parse(line));
      expect(lines).toMatchObject([{ msg: 'A peer cannot be reached', peer: peer.name, what, code }]);
      expect((await talk(await home.phone(), await home.registered())).answer.status).toBe(200);
      await home.idle();
    },

    async expectRecovery() {
      for (const faultyProxy of [sip, web]) faultyProxy.mend();
      expect((await talk(await home.phone(), await peer.registered())).answer.status).toBe(200);
      expect(await health()).toMatchObject({ unreachablePeers: [] });
      await home.idle();
    },
  };
}
