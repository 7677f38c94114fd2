import type { DeviceCredentials, Service, Tickets } from '../../shared/api.ts';

/** What the phone needs from its home server, besides SIP. Each method rejects with a `Failure`. */
export interface Home {
  readonly credentials: DeviceCredentials;
  readonly socketUrl: string;
  service(): Promise<Service>;
  /** A domain's document, not yet verified. */
  document(domain: string): Promise<unknown>;
  tickets(): Promise<Tickets>;
}

/** The signing key that this account has seen for each domain. */
export interface Pins {
  /** Pins the key if the domain has none yet, and gives the pinned one. */
  pinFirst(domain: string, signingKey: string): Promise<string>;
  replacePin(domain: string, signingKey: string): Promise<void>;
}
