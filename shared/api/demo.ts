import type { SeenChannel } from './entry.ts';

/** What `sotto demo` tells its page about the relays, from their own counters. */
export const DEMO_RELAYS_PATH = '/transit/relays';

export interface DemoRelay {
  role: 'access' | 'middle' | 'exit';
  address: string;
  /** Who runs it. */
  domain: string;
  /** The addresses of the relays to which a link is up. */
  neighbours: string[];
  /** Browsers' addresses that it holds now. */
  browsers: number;
  /** Return routes that it holds now, and how many it has been sent. */
  routes: number;
  refreshes: number;
  packets: number;
}

export const DEMO_ENTRY_PATH = '/transit/entry';

export interface DemoEntry {
  url: string;
  channels: SeenChannel[];
  /** Of its relay, as in `DemoRelay`. */
  browsers: number;
  packets: number;
}
