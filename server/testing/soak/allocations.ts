/** What some calls take of the relays: at each home an allocation, and with it a port at the exit. */
import { connect } from 'node:net';
import { ROUTES } from '../../../shared/api/home.ts';
import { allocate, overConnection, overUdp } from '../../relay/client/turn-client.ts';

const host = '127.0.0.1';

/** Gives a function that allocates, and gives another for the end of the call. `fate` is what happens then. */
export async function allocatorAt(homes, defer) {
  const devices = await Promise.all(
    homes.map(async (home) => home.domain.devices.addPhone((await home.addUser()).user)),
  );
  return async (fate: 'released' | 'disconnected' | 'forgotten') => {
    const clients = await Promise.all(
      homes.map(async (home, i) => {
        const body = { domain: homes[1 - i].name };
        const { access } = await (await home.api(ROUTES.relays, { as: devices[i], body })).json();
        const port = home.ports.turn;
        const dial = fate === 'disconnected' ? overConnection(connect(port, host)) : overUdp({ host, port });
        return allocate(dial, access[0].call);
      }),
    );
    return async () => {
      for (const client of clients) {
        if (fate === 'released') await client.release();
        // Its port stays taken, or a later client could be mistaken for it.
        if (fate === 'forgotten') defer(() => client.close());
        else client.close();
      }
    };
  };
}
