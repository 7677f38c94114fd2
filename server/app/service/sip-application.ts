/** Builds the SIP application, and gives each of its parts the few things that it needs. */
import type { Opener } from '../../../shared/sealed-id/open.ts';
import type { Log } from '../../base/log.ts';
import { Admission } from '../../calls/admission/admission.ts';
import { Authenticator } from '../../calls/admission/authenticator.ts';
import { Identities } from '../../calls/admission/identities.ts';
import { Application } from '../../calls/application.ts';
import { CallRouter } from '../../calls/call-router.ts';
import { LineRouter } from '../../calls/lines/line-router.ts';
import { AccountWatch } from '../../calls/registrar/account-watch.ts';
import { withVisitors } from '../../calls/roaming/proxy.ts';
import { DomainRouter } from '../../calls/routing/domain-router.ts';
import { KeyLookup } from '../../calls/routing/key-lookup.ts';
import { UserRouter } from '../../calls/routing/user-router.ts';
import type { Certifier } from '../../home/accounts/certifier.ts';
import type { TicketIssuer } from '../../home/accounts/tickets.ts';
import type { Domain } from '../../home/domain.ts';
import type { Directory } from '../../home/federation/directory.ts';
import type { Keyring } from '../../home/keys/keyring.ts';
import type { Bars } from '../../home/links/bars.ts';
import type { Shifts } from '../../home/links/shifts.ts';
import type { PushSender } from '../../home/push/push-sender.ts';
import type { Recorder } from '../../home/records/recorder.ts';
import type { OverloadGuard } from '../../sip/edge/index.ts';
import type { EngineConnection } from '../../sip/engine/engine-connection.ts';
import type { Upgrade } from '../../sip/protocol/socket-pairs.ts';
import { DatedReplayMemory } from '../../storage/state/dated-replay.ts';
import type { Quotas } from '../../storage/state/quotas.ts';
import type { Node } from '../cluster/join.ts';

interface Parts {
  domain: Domain;
  node: Node;
  connection: EngineConnection;
  keyring: Keyring;
  opener: Opener;
  signingKey: CryptoKey;
  certify: Certifier;
  tickets: TicketIssuer;
  directory: Directory;
  quotas: Quotas;
  push: PushSender;
  shifts: Shifts;
  bars: Bars;
  guard: OverloadGuard | undefined;
  recorder: Recorder | undefined;
  log: Log;
}

export function createSipApplication(parts: Parts) {
  const { domain, node, connection, opener, signingKey, certify, tickets, directory, quotas, guard, log } =
    parts;
  const { config, db, devices, links, passes } = domain;
  const { registrations, replay, queues, nodeHop } = node;
  const { isExempt } = quotas;
  const realm = config.domain;
  const engine = nodeHop?.extend(connection.engine) ?? connection.engine;

  const dated = new DatedReplayMemory(replay, db);
  const identities = new Identities({ opener, tickets, devices, dated });
  const newAuthenticator = () => new Authenticator({ realm, identities, devices, passes, replay, quotas });
  const { publicKey } = domain.keys.signing;
  const admission = new Admission({
    config,
    publicKey,
    authenticator: newAuthenticator(),
    directory,
    quotas,
    dated,
  });

  const watch = new AccountWatch({ db, realm, engine, registrations });
  // If this fails, the periodic check of all users tells the browsers.
  domain.vaults.onWritten = (user) => void watch.check(user).catch(() => {});

  const domains = new DomainRouter({ engine, directory, signingKey });
  const users = new UserRouter({ devices, registrations, push: parts.push });
  const { shifts, bars } = parts;
  const lines = new LineRouter({ engine, db, users, links, shifts, bars, queues, isExempt, log });

  const application = new Application({
    engine,
    admission,
    registrar: {
      admission,
      registrations,
      watch,
      node: node.id,
      transportOf: (request) => connection.transportOf(request),
    },
    router: new CallRouter({ engine, config, identities, links, domains, users, lines, isExempt }),
    lookup: new KeyLookup({
      domain: realm,
      identities,
      domains,
      certify,
      reply: parts.keyring.replyToLookup,
    }),
    nodeHop,
    guard,
    record: parts.recorder?.add,
    log,
  });

  const acceptVisitors = (others: Upgrade) =>
    withVisitors({ config, authenticator: newAuthenticator(), directory, log }, others);
  return { application, watch, acceptVisitors };
}
