import net from 'node:net';
import tls from 'node:tls';
import { expect, test, vi } from 'vitest';
import { selfSigned } from '../testing/certificates.ts';
import { eventually, listen, startLive, streamPeer } from '../testing/live.ts';
import { response } from '../testing/messages.ts';

const far = selfSigned('far.test');
const stranger = selfSigned('far.test');

/** An edge whose `dial` leads to a server on loopback. */
async function federate(transport) {
  const connections = [];
  const accept = (socket) => connections.push(Object.assign(streamPeer(socket), { socket }));
  const port = await listen(transport === 'tls' ? tls.createServer(far, accept) : net.createServer(accept));
  const dial = vi.fn(async () => ({ address: '127.0.0.1', ca: [far.cert] }));
  const live = await startLive({ dial });
  const ask = async (host = 'far.test') =>
    (await live.ask(`sip:${host}:${port};transport=${transport}`)).status;
  const exchange = async (index) => {
    const status = ask();
    await eventually(() => expect(connections[index]).toBeDefined());
    connections[index].send(response(await connections[index].next('OPTIONS'), 200));
    return status;
  };
  const hangUp = async () => {
    connections.at(-1).close();
    await eventually(() => expect(live.edge.stats().connections).toBe(0));
  };
  return { connections, port, dial, ask, exchange, hangUp };
}

test.each(['tcp', 'tls'])('one %s connection serves request after request', async (transport) => {
  const { port, dial, exchange } = await federate(transport);
  expect([await exchange(0), await exchange(0)]).toEqual([200, 200]);
  expect(dial.mock.calls).toEqual([[{ transport, host: 'far.test', port }]]);
});

test('a new TLS connection names its server and resumes the session', async () => {
  const { connections, exchange, hangUp } = await federate('tls');
  await exchange(0);
  expect(connections[0].socket.servername).toBe('far.test');
  expect(connections[0].socket.isSessionReused()).toBe(false);
  await hangUp();
  await exchange(1);
  expect(connections[1].socket.isSessionReused()).toBe(true);
});

test.each([
  ['the wrong name', 'other.test', [far.cert]],
  ['an address that it does not list', '127.0.0.1', [far.cert]],
  ['the wrong CA', 'far.test', [stranger.cert]],
  ['a CA that the system does not know', 'far.test', undefined],
])('a certificate with %s gets no SIP, even after a good session', async (_name, host, ca) => {
  const { connections, dial, ask, exchange, hangUp } = await federate('tls');
  await exchange(0);
  await hangUp();
  dial.mockResolvedValue({ address: '127.0.0.1', ca });
  expect(await ask(host)).toBe(503);
  expect(connections.flatMap(({ messages }) => messages)).toEqual([]);
});

test.each([
  ['refuses', async () => undefined],
  ['throws', () => Promise.reject(new Error('no such name'))],
  ['returns a name', async () => ({ address: 'localhost' })],
])('a dial that %s is a 503 on every transport', async (_name, dial) => {
  const { ask, ports } = await startLive({ dial });
  for (const transport of ['udp', 'tcp', 'tls']) {
    const answer = await ask(`sip:far.test:${ports[transport]};transport=${transport}`);
    expect([answer.status, answer.protocol, answer.source_address]).toEqual([503, transport, '']);
  }
});

test('a connection that closes before the response is a 503', async () => {
  const { connections, ask } = await federate('tcp');
  const status = ask();
  await eventually(() => expect(connections[0].messages).toHaveLength(1));
  connections[0].close();
  expect(await status).toBe(503);
});

test('a datagram goes where dial says', async () => {
  const { ask, peer } = await startLive();
  const phone = await peer('udp');
  const answer = ask(`sip:far.test:${phone.port}`);
  phone.send(response(await phone.next('OPTIONS'), 200));
  expect((await answer).status).toBe(200);
});

test.each(['tcp', 'tls'])(
  'over %s, a server that is down or an impostor gives way to the next',
  async (transport) => {
    const { port, dial, exchange } = await federate(transport);
    const down = net.createServer();
    const first = { address: '127.0.0.1', port: await listen(down), ca: [far.cert] };
    down.close();
    const heard = [];
    const impostor = await listen(tls.createServer(stranger, (socket) => heard.push(socket)));
    const others = [...(transport === 'tls' ? [impostor] : []), port].map((port) => ({
      address: '127.0.0.1',
      port,
    }));
    dial.mockResolvedValue({ ...first, others });
    expect(await exchange(0)).toBe(200);
    expect(heard.filter(({ bytesRead }) => bytesRead > 0)).toEqual([]);
  },
);
