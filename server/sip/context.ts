import type { Replier } from '../../shared/call-keys/lookup.ts';
import type { Opener } from '../../shared/sealed-id/open.ts';
import type { Certifier } from '../accounts/certifier.ts';
import type { Devices } from '../accounts/devices.ts';
import type { TicketOffice } from '../accounts/tickets.ts';
import type { AccountWatch } from '../accounts/watch.ts';
import type { Hops } from '../cluster/hops.ts';
import type { Config } from '../domain/config.ts';
import type { Guard, Spared } from '../edge/index.ts';
import type { Directory } from '../federation/directory.ts';
import type { Lines } from '../links/lines.ts';
import type { Links } from '../links/links.ts';
import type { Passes } from '../links/passes.ts';
import type { Log } from '../log.ts';
import type { Waker } from '../push/waker.ts';
import type { DatedReplayMemory } from '../state/dated-replay.ts';
import type { Queues } from '../state/queues.ts';
import type { Quotas } from '../state/quotas.ts';
import type { Registrations } from '../state/registrations.ts';
import type { ReplayMemory } from '../state/replay.ts';
import type { Request } from './engine.ts';
import type { PastCall } from './live-calls.ts';

/** All that the SIP application is given. */
export interface Context {
  config: Config;
  /** This process, among those that serve the domain. */
  node: string;
  /** The way to and from the others, if there are any. */
  hops?: Hops | undefined;
  opener: Opener;
  signingKey: CryptoKey;
  /** Its public half, as the domain's document has it. */
  publicKey: string;
  certify: Certifier;
  replyToLookup: Replier;
  tickets: TicketOffice;
  devices: Devices;
  watch: AccountWatch;
  links: Links;
  lines: Lines;
  passes: Passes;
  queues: Queues;
  waker: Waker;
  directory: Directory;
  registrations: Registrations;
  replay: ReplayMemory;
  dated: DatedReplayMemory;
  quotas: Quotas;
  spared: Spared;
  log: Log;
  /** Only on an engine that sheds no load itself. */
  guard?: Guard | undefined;
  /** Only while call records are on. */
  record?: (call: PastCall) => void;
  transportOf(request: Request): string;
}
