/** The location-privacy paper's test network, for the benchmark: see `native/src/relay/testbed.rs`. */
import { loadAddon } from '../../server/app/index.ts';

/** No header, a header that each relay seals a slot of, or one that each opens its slot of. */
export type TestbedMode = 'plain' | 'sealing' | 'opening';

/** Each measurement blocks the calling thread, and gives microseconds. */
export interface Testbed {
  roundTrips(bytes: number, count: number): [withoutOption: number[], withOption: number[]];
  transfer(bytes: number, count: number, mode: TestbedMode): number;
  close(): void;
}

/**
 * It has its own keys and loopback ports, and shares nothing with any other relay. Only a checkout has it.
 * With `dist`, it is that other build's.
 */
export function openTestbed(dist?: string): Testbed | undefined {
  const Testbed = loadAddon<{ Testbed?: new () => Testbed }>(dist)?.Testbed;
  return Testbed && new Testbed();
}
