import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';

const SEGMENT_BYTES = 1460;

/** Leads to `port`. What comes back on all its connections shares one rate, and is counted as it reaches the browser. */
export async function slowLine(setup: TestSetup, port: number, kbitPerSecond: number) {
  let [received, freeAt] = [0, 0];
  async function* paced(chunks: AsyncIterable<Buffer>) {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length; start += SEGMENT_BYTES) {
        const segment = chunk.subarray(start, start + SEGMENT_BYTES);
        freeAt = Math.max(freeAt, performance.now()) + (8 * segment.length) / kbitPerSecond;
        await sleep(freeAt - performance.now());
        received += segment.length;
        yield segment;
      }
    }
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: LOOPBACK, noDelay: true });
    // A browser that closes resets its connections.
    pipeline(near, far, paced, near).catch(() => {});
    setup.defer(() => near.destroy());
  });
  setup.defer(() => server.close());
  await once(server.listen(0, LOOPBACK), 'listening');
  return { port: (server.address() as AddressInfo).port, received: () => received };
}
