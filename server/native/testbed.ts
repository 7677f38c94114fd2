/** The location-privacy paper's test network, for the benchmark: see `src/relay/testbed.rs`. */
import { loadAddon } from './addon.ts';
import { RelayError } from './relay.ts';

/** No header, a header that each relay seals a slot of, or one that each opens its slot of. */
export type Mode = 'plain' | 'sealing' | 'opening';

/** Each measurement blocks the calling thread, and gives microseconds. */
export interface Testbed {
  roundTrips(bytes: number, count: number): [withoutOption: number[], withOption: number[]];
  transfer(bytes: number, count: number, mode: Mode): number;
  close(): void;
}

/** It has its own keys and loopback ports, and shares nothing with any other relay. */
export function openTestbed(): Testbed {
  const addon = loadAddon<{ Testbed: new () => Testbed }>();
  if (!addon) throw new RelayError('relay_unavailable', 'The relay is not built.');
  return new addon.Testbed();
}
