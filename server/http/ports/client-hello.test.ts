import { Duplex } from 'node:stream';
import { connect } from 'node:tls';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_HELLO_BYTES, readHello } from './client-hello.ts';

/** What OpenSSL sends first. */
const helloOf = (options) =>
  new Promise<Buffer>((write) => connect({ ...options, socket: new Duplex({ read() {}, write }) }));

const hello = await helloOf({ servername: 'TURN.minitrue.test', ALPNProtocols: ['h2', 'acme-tls/1'] });
const ASKED = { serverName: 'turn.minitrue.test', protocols: ['h2', 'acme-tls/1'] };

function inRecords(cuts) {
  const body = hello.subarray(5);
  const ends = [...cuts.sort((a, b) => a - b), body.length];
  return Buffer.concat(
    ends.flatMap((end, i) => {
      const fragment = body.subarray(ends[i - 1] ?? 0, end);
      return [Buffer.from([22, 3, 1, fragment.length >> 8, fragment.length & 0xff]), fragment];
    }),
  );
}

test('the name and the protocols are read, and their absence', async () => {
  expect(readHello(hello)).toEqual(ASKED);
  expect(readHello(await helloOf({ servername: '', maxVersion: 'TLSv1.2' }))).toEqual({ protocols: [] });
});

test('however it is cut into records and packets, nothing is decided before its last byte', () => {
  const cuts = fc.uniqueArray(fc.integer({ min: 1, max: hello.length - 6 }), { maxLength: 8 });
  fc.assert(
    fc.property(cuts, fc.nat(), (at, n) => {
      const bytes = inRecords(at);
      expect(readHello(bytes.subarray(0, n % bytes.length))).toBeUndefined();
      expect(readHello(bytes)).toEqual(ASKED);
    }),
    { seed: 1, examples: [[[1, 2, 3], 12]] },
  );
});

test('what is no ClientHello, or an endless one, asks for nothing', () => {
  const endless = Buffer.concat([Buffer.from([22, 3, 1, 0xff, 0xff, 1]), Buffer.alloc(MAX_HELLO_BYTES)]);
  const crumbs = inRecords(Array.from({ length: 40 }, (_, i) => i + 1));
  for (const bytes of [Buffer.from('G'), endless, crumbs])
    expect(readHello(bytes)).toEqual({ protocols: [] });
});

test('no damage makes it throw', () => {
  const changes = fc.array(fc.tuple(fc.nat(hello.length - 1), fc.nat(255)), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(changes, (pairs) => {
      const bytes = Buffer.from(hello);
      for (const [at, value] of pairs) bytes[at] = value;
      expect(() => readHello(bytes)).not.toThrow();
    }),
    { seed: 1, numRuns: 1000 },
  );
});
