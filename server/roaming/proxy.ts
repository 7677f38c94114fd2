/** The outbound proxy for users of other domains who also have a device's credentials here. */
import { isIP, type LookupFunction } from 'node:net';
import { isDomain } from '../../shared/address.ts';
import { VISIT_QUERY } from '../../shared/api.ts';
import type { Device } from '../accounts/devices.ts';
import { refuseUpgrade } from '../edge/index.ts';
import { Authenticator } from '../sip/authenticator.ts';
import type { Context } from '../sip/context.ts';
import type { Request } from '../sip/engine.ts';
import { Identities } from '../sip/identities.ts';
import { DOMAIN_UNREACHABLE } from '../sip/refusal.ts';
import { acceptPairs, readInOrder, type SocketPair, type Upgrade } from '../sip/socket-pairs.ts';
import { Visit } from './visit.ts';

const MOST = { inAll: 5000, perAddress: 250 };
const FIRST_AUTHENTICATION_MS = 30_000;
/** A registration lasts at most an hour, so a visitor who has not been authenticated for longer has none. */
const NEXT_AUTHENTICATION_MS = 3_660_000;

/** Takes the WebSockets that ask for the visited proxy, and leaves the others to `engine`. */
export function withVisitors(context: Context, engine: Upgrade): Upgrade {
  const { config, log } = context;
  const realm = config.domain;
  const authenticator = new Authenticator({ ...context, realm, identities: new Identities(context) });

  let sockets = 0;
  const accept = acceptPairs(MOST, (pair) => {
    // Failures are counted by flow, and the socket's number stands for its port.
    const flow = { protocol: 'ws', source_address: pair.address, source_port: ++sockets };
    let deadline = setTimeout(() => pair.close(), FIRST_AUTHENTICATION_MS);
    pair.closed.addEventListener('abort', () => clearTimeout(deadline));
    const visit = new Visit(pair, {
      realm,
      // The username stands where a user of this domain has From, whose pseudonym is not this realm's to open.
      authenticate({ method, uri }, credentials, user) {
        const headers = { authorization: credentials, 'proxy-authorization': credentials };
        const request: Partial<Request> = { method, uri, headers, ...flow };
        return authenticator.authenticate(request as Request, { user, domain: realm });
      },
      connect: (home, visitor) => connect(context, pair, home, visitor),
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

async function connect({ directory }: Context, pair: SocketPair, home: string, visitor: Device) {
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
