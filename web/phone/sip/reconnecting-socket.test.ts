/** The way to the server on a fake clock, over sockets that can fall silent. */
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ReconnectingSocket } from './reconnecting-socket.ts';

/** `era` changes with the network. A socket of an earlier one carries nothing. */
let network: { era: number; up: boolean; delayMs: number; sockets: FakeSocket[] };

class FakeSocket extends EventTarget {
  readonly era = network.up ? network.era : -1;
  closed = false;
  constructor() {
    super();
    network.sockets.push(this);
    this.#answer(new Event('open'), 3);
  }
  send() {
    this.#answer(new MessageEvent('message', { data: '\r\n' }), 1);
  }
  close() {
    this.closed = true;
  }
  #answer(event: Event, roundTrips: number) {
    setTimeout(() => this.era === network.era && this.dispatchEvent(event), roundTrips * network.delayMs);
  }
}

beforeEach(() => {
  vi.useFakeTimers();
  network = { era: 0, up: true, delayMs: 50, sockets: [] };
  vi.stubGlobal('WebSocket', FakeSocket);
  vi.stubGlobal(
    'fetch',
    vi.fn(async () => {}),
  );
});
afterEach(() => vi.useRealTimers());

async function opened() {
  const wire = new ReconnectingSocket('ws://home.test/sip', { onMessage: expect.unreachable, onOpen() {} });
  await Promise.all([wire.open(), wire.open(), vi.advanceTimersByTimeAsync(150)]);
  return { wire, first: wire.closed };
}
const open = () => network.sockets.map(({ closed }) => !closed);

test('a socket that answers is kept, even if it is slow', async () => {
  const { first } = await opened();
  network.delayMs = 2000;
  await vi.advanceTimersByTimeAsync(60_000);
  expect(first.aborted).toBe(false);
  expect(fetch).not.toHaveBeenCalled();
});

test('a silent socket is replaced within 6 s, and idle HTTP connections go with it', async () => {
  const { wire, first } = await opened();
  network.era++;
  await vi.advanceTimersByTimeAsync(6000);
  expect([first.aborted, wire.closed.aborted, open()]).toEqual([true, false, [false, true]]);
  expect(fetch).toHaveBeenCalledTimes(12);
});

test('without a network it is given up within 11 s, and the least patient ends an attempt', async () => {
  const { wire } = await opened();
  Object.assign(network, { era: 1, up: false });
  await vi.advanceTimersByTimeAsync(11_000);
  expect([wire.closed.aborted, wire.send('lost')]).toEqual([true, false]);

  const attempts = Promise.allSettled([wire.open(), wire.open(1000)]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(await attempts).toMatchObject(Array(2).fill({ reason: { code: 'server_unreachable' } }));
  network.up = true;
  await Promise.all([wire.open(), vi.advanceTimersByTimeAsync(150)]);
  expect(open().filter(Boolean)).toHaveLength(1);
});

test('closing it in the middle of a replacement leaves nothing open', async () => {
  const { wire } = await opened();
  network.era++;
  await vi.advanceTimersByTimeAsync(5600);
  wire.close();
  await vi.advanceTimersByTimeAsync(60_000);
  expect([open(), vi.getTimerCount()]).toEqual([[false, false], 0]);
});

test('a replacement that was opened before the way changed is not taken', async () => {
  const { wire } = await opened();
  network.era++;
  await vi.advanceTimersByTimeAsync(5600);
  network.sockets[1]?.addEventListener('open', () => wire.drop());
  await vi.advanceTimersByTimeAsync(400);
  expect([wire.closed.aborted, open()]).toEqual([true, [false, false]]);
});

test('in a hurry a live socket is left alone, and a silent one is replaced before the HTTP connections are', async () => {
  const { wire, first } = await opened();
  await Promise.all([wire.check(true), vi.advanceTimersByTimeAsync(50)]);
  expect(open()).toEqual([true]);

  network.era++;
  vi.mocked(fetch).mockImplementation(() => new Promise((resolve) => setTimeout(resolve, 150)));
  const drained = vi.fn();
  await Promise.all([wire.check(true), vi.advanceTimersByTimeAsync(300)]);
  void wire.drained.then(drained);
  await vi.advanceTimersByTimeAsync(149);
  expect([first.aborted, open(), drained.mock.calls.length]).toEqual([true, [false, true], 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect(drained).toHaveBeenCalled();
});
