import { expect, test } from 'vitest';
import { FailedAuthentications } from './failed-authentications.ts';

const flow = (protocol, port, address = '192.0.2.1') => ({
  protocol,
  source_address: address,
  source_port: port,
});

function start() {
  const failures = new FailedAuthentications((address) => address === '127.0.0.1');
  const fail = (times, senderOf) =>
    Array.from({ length: times }, (_, count) => failures.charge(senderOf(count))).filter(Boolean).length;
  return { failures, fail };
}

test.each(['wss', 'udp'])(
  'over %s, a phone that keeps failing leaves its neighbours their tries',
  (protocol) => {
    const { failures, fail } = start();
    expect(fail(1000, () => flow(protocol, 1))).toBe(33);
    for (let success = 0; success < 1000; success++) failures.charge(flow(protocol, 2))();
    expect(fail(10, () => flow(protocol, 2))).toBe(3);
    expect(fail(100, () => flow(protocol, 1, '192.0.2.2'))).toBe(33);
    expect(fail(100, () => flow(protocol, 1, '127.0.0.1'))).toBe(100);
  },
);

test('datagrams from port after port are bounded, and leave connections alone', () => {
  const { fail } = start();
  expect(fail(1000, (port) => flow('udp', port))).toBe(330);
  expect(fail(10, () => flow('tls', 1))).toBe(3);
});
