/** The outbound proxy for users of other domains who also have a device's credentials here. */

import { isIP, type LookupFunction } from 'node:net';
import { VISIT_QUERY } from '../../../shared/api/home.ts';
import { isDomain } from '../../../shared/base/address.ts';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import type { Config } from '../../base/config/config.ts';
import type { Log } from '../../base/log.ts';
import type { Device } from '../../home/accounts/devices.ts';
import type { Directory } from '../../home/federation/directory.ts';
import { refuseUpgrade } from '../../sip/edge/index.ts';
import type { Request } from '../../sip/protocol/engine.ts';
import { DOMAIN_UNREACHABLE } from '../../sip/protocol/refusal.ts';
import { acceptPairs, readInOrder, type SocketPair, type Upgrade } from '../../sip/protocol/socket-pairs.ts';
import type { Authenticator } from '../admission/authenticator.ts';
import { Visit } from './visit.ts';

const MOST = { inAll: CALL_LIMITS.visitors, perAddress: CALL_LIMITS.visitorsPerSource };
/** A registration lasts at most an hour, so a visitor who has not been authenticated for longer has none. */
const NEXT_AUTHENTICATION_MS = 3_660_000;

interface Parts {
  config: Config;
  authenticator: Authenticator;
  directory: Directory;
  log: Log;
}

/** Takes the WebSockets that ask for the visited proxy, and leaves the others to `engine`. */
export function withVisitors({ config, authenticator, directory, log }: Parts, engine: Upgrade): Upgrade {
  const realm = config.domain;
  let sockets = 0;
  const accept = acceptPairs(MOST, (pair) => {
    // Failures are counted by flow, and the socket's number stands for its port.
    const flow = { protocol: 'ws', source_address: pair.address, source_port: ++sockets };
    let deadline = setTimeout(() => pair.close(), CALL_LIMITS.visitorAuthenticationMs);
    pair.closed.addEventListener('abort', () => clearTimeout(deadline));
    const visit = new Visit(pair, {
      realm,
      // The username stands where a user of this domain has From, whose pseudonym is not this realm's to open.
      authenticate({ method, uri }, credentials, user) {
        const headers = { authorization: credentials, 'proxy-authorization': credentials };
        const request: Partial<Request> = { method, uri, headers, ...flow };
        return authenticator.authenticate(request as Request, { user, domain: realm });
      },
      connect: (home, visitor) => connect(directory, pair, home, visitor),
      onAuthenticated() {
        clearTimeout(deadline);
        if (!pair.closed.aborted) deadline = setTimeout(() => pair.close(), NEXT_AUTHENTICATION_MS);
      },
    });
    readInOrder(
      pair,
      (bytes) => visit.receive(bytes),
      (err) => log.error({ err }, 'The visited proxy failed on a message'),
    );
  });

  return (request, socket, head, address) => {
    if (request.url?.split('?')[1] !== VISIT_QUERY) engine(request, socket, head, address);
    else if (config.roaming.visitors) accept(request, socket, head, address);
    else refuseUpgrade(socket, '403 Forbidden');
  };
}

async function connect(directory: Directory, pair: SocketPair, home: string, visitor: Device) {
  const asker = { address: pair.address, device: visitor.id };
  const way = isDomain(home) ? await directory.socketOf(home, asker) : undefined;
  if (!way) return DOMAIN_UNREACHABLE;
  const options = { ca: way.ca, lookup: always(way.address) };
  return (await pair.dial(way.url, options)) ? undefined : DOMAIN_UNREACHABLE;
}

/** Connects to the address that the guard checked, whatever the name says next. */
const always =
  (address: string): LookupFunction =>
  (_, { all }, callback) =>
    all ? callback(null, [{ address, family: isIP(address) }]) : callback(null, address, isIP(address));
