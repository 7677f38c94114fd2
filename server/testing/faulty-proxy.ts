import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** The network on the way to a Unix socket or a `{ host, port }`, with the two ways in which it fails. */
export async function startFaultyProxy(target) {
  const sockets = new Set();
  let state = 'whole';
  const server = createServer((near) => {
    if (state === 'cut') return near.resetAndDestroy();
    const far = connect(target);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => to.write(bytes)).on('error', () => {});
      from.on('close', () => sockets.delete(from) && to.destroy());
      if (state === 'stalled') from.pause();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const set = (next, act) => {
    state = next;
    sockets.forEach(act);
  };
  const cut = () => set('cut', (socket) => socket.destroy());
  return {
    address: `127.0.0.1:${server.address().port}`,
    /** As if the other end were down. */
    cut,
    /** As if it hung: connections are accepted, and nothing is answered. */
    stall: () => set('stalled', (socket) => socket.pause()),
    mend: () => set('whole', (socket) => socket.resume()),
    close() {
      cut();
      server.close();
    },
  };
}
