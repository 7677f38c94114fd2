import type {
  DeviceCredentials,
  RelayGrant,
  RelayRequest,
  Service,
  Tickets,
  VisitPass,
} from '../../../shared/api/home.ts';
import type { Bytes } from '../../../shared/base/bytes.ts';
import type { Holder, Issuer } from '../../../shared/call-keys/certificate.ts';
import type { HelloSecrets } from '../../../shared/call-keys/hello-psk.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';

/** What the phone needs from its home server, besides SIP. Each method rejects with a `Failure`. */
export interface Home {
  readonly credentials: DeviceCredentials;
  readonly socketUrl: string;
  service(): Promise<Service>;
  /** A domain's document, not yet verified. */
  document(domain: string): Promise<unknown>;
  tickets(): Promise<Tickets>;
  relays(request: RelayRequest): Promise<RelayGrant>;
  /** For a line that goes through that domain's proxy. */
  visitPass?(domain: string): Promise<VisitPass>;
  /** The account's own, made just now. */
  certificate(): Promise<Bytes>;
  helloSecrets(): Promise<HelloSecrets>;
  /** Hears each NOTIFY which says that the account has changed. `shared/sip/account-watch.ts` describes the tags. */
  onChanged?(vaultTag: string | undefined, inboxTag: string | undefined): void;
}

/** A person's keys, a domain's key, or both. */
export interface Pins {
  holder?: Holder | undefined;
  issuer?: Issuer | undefined;
}

/** The account's keys and pins, which all its devices share. */
export interface Keyring {
  /** As this device last saw them. */
  read(): Promise<VaultContents>;
  /** With what the other devices have changed since. */
  sync(): Promise<VaultContents>;
  /**
   * Keeps those that are not pinned yet on this device, where they count at once. It asks the home for nothing, so
   * the home cannot hold it up, or learn that a key was new. The next write takes them along.
   */
  pin(pins: Pins): Promise<VaultContents>;
  /** Writes even if nothing changed, so the home cannot tell whether anything did. `change` may run again. */
  update(change: (contents: VaultContents) => void): Promise<VaultContents>;
}
