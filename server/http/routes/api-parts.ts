import type { Service } from '../../../shared/api/home.ts';
import type { DomainDocument } from '../../../shared/federation/domain-document.ts';
import type { Certifier } from '../../home/accounts/certifier.ts';
import type { Logins } from '../../home/accounts/logins.ts';
import type { TicketIssuer } from '../../home/accounts/tickets.ts';
import type { Domain } from '../../home/domain.ts';
import type { Directory } from '../../home/federation/directory.ts';
import type { Keyring } from '../../home/keys/keyring.ts';
import type { Bars } from '../../home/links/bars.ts';
import type { Shifts } from '../../home/links/shifts.ts';
import type { PushSender } from '../../home/push/push-sender.ts';
import type { RelayCoordinator } from '../../relay/coordinator.ts';
import type { Quotas } from '../../storage/state/quotas.ts';

/** What the routes of the API work on. */
export interface ApiParts {
  domain: Domain;
  opener: Service['opener'];
  ownDocument(): Promise<DomainDocument>;
  certify: Certifier;
  signingKey: CryptoKey;
  /** The public key of channels through an entry. */
  channelKey: string;
  directory: Directory;
  tickets: TicketIssuer;
  quotas: Quotas;
  push: PushSender;
  logins: Logins;
  helloSecretsOf: Keyring['helloSecretsOf'];
  shifts: Shifts;
  bars: Bars;
  coordinator: RelayCoordinator;
}
