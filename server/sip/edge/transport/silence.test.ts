import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { TRANSACTION_TIMEOUT } from '../base/timing.ts';
import { edgeOptions, listen } from '../testing/live.ts';
import { Simulation } from '../testing/simulation.ts';
import { ClientTransaction, ClientTransactions } from '../transaction/client.ts';
import { Sockets } from './sockets.ts';

test.each([
  ['is kept if its peer answers a ping', true],
  ['is closed if its peer does not', false],
])('a dialled connection on which a request has timed out %s', async (_, lives) => {
  const sim = new Simulation();
  const options = edgeOptions({ dial: async () => ({ address: '127.0.0.1' }) });
  const sockets = new Sockets({ timers: sim.timers, receive() {}, onBug: options.onError }, options);
  await sockets.listen();
  onTestFinished(() => sockets.close());
  const server = createServer();
  const flow = sockets.dial({ transport: 'tcp', host: 'peer.test', port: await listen(server) });
  const request = { method: 'OPTIONS', uri: 'sip:peer.test', headers: [], body: '' };
  new ClientTransaction(new ClientTransactions(sim.timers), 'branch', request, flow).start();
  const [peer] = await once(server, 'connection');
  await once(peer, 'data');

  sim.advance(TRANSACTION_TIMEOUT);
  expect(String(await once(peer, 'data'))).toBe('\r\n\r\n');
  // A pong and a ping: the answer to the second shows that the edge has read the first.
  if (lives) await once(peer.write('\r\n\r\n\r\n') && peer, 'data');
  sim.advance(TRANSACTION_TIMEOUT);
  expect(flow.open).toBe(lives);
});
