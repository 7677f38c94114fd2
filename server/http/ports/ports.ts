/** Opens the ports of the pages, and says who else is served on that of HTTPS. */

import { EDGE_LIMITS } from '../../../shared/base/limits.ts';
import type { RenewingCertificate } from '../../base/certificates/renewing-certificate.ts';
import type { Defer } from '../../base/closers.ts';
import { type Config, LOOPBACK } from '../../base/config/config.ts';
import type { SocketHandler } from '../../base/network/sockets.ts';
import { type OverloadGuard, refuseUpgrade } from '../../sip/edge/index.ts';
import type { Challenges } from './challenges.ts';
import { type Handlers, listen, listenSecurely, listenToTor } from './listen.ts';
import { onionPortOf } from './onion.ts';
import { Proxies } from './proxy.ts';
import type { ChooseHandler } from './shared-port.ts';

/** Closing brings the rate of new connections to bear, so that even refusals stay few. */
const TOO_FAST = { 'retry-after': String(EDGE_LIMITS.retryAfterSeconds), connection: 'close' };

export interface WebPorts {
  config: Config;
  lan?: string | undefined;
  /** Absent until a CA has given the first. */
  certificates?: RenewingCertificate;
  challenges: Challenges;
  guard?: OverloadGuard;
  request: Handlers['request'];
  /** SIP over WebSocket. Absent while the first certificate is awaited. */
  upgrade?:
    | ((...upgrade: [...Parameters<NonNullable<Handlers['upgrade']>>, source: string]) => void)
    | undefined;
  /** Who takes the connections that ask for `public.sip_name` and `public.turn_name`. */
  sip?: SocketHandler | undefined;
  turn?: SocketHandler | undefined;
}

export async function openWebPorts(parts: WebPorts, onClose: Defer): Promise<void> {
  const { config, lan, certificates, challenges, guard } = parts;
  const proxies = new Proxies(config.proxy?.trusted);
  const handlers: Handlers = {
    pending: guard?.pending,
    request(request, response) {
      const source = proxies.sourceOf(request);
      const text = challenges.textAt(request.url);
      if (source && guard?.admitsHttp(source) === false) response.writeHead(429, TOO_FAST).end();
      else if (text) response.end(text);
      else parts.request(request, response);
    },
    upgrade(request, socket, head) {
      const source = proxies.sourceOf(request);
      if (!source || !parts.upgrade) socket.destroy();
      else if (guard?.admitsHttp(source) === false) refuseUpgrade(socket, '429 Too Many Requests');
      else parts.upgrade(request, socket, head, source);
    },
  };

  const { sip_name, turn_name } = config.public ?? {};
  const divert: ChooseHandler = (hello) => {
    const { serverName, protocols } = hello;
    // Older SIP phones send no name. A browser that is given an address sends none either, but names HTTP.
    const isSip = sip_name && (serverName ? serverName === sip_name : protocols.length === 0);
    const isTurn = turn_name && serverName === turn_name;
    return challenges.divert(hello) ?? (isSip ? parts.sip : isTurn ? parts.turn : undefined);
  };
  const isShared = Boolean(sip_name || turn_name || config.acme);

  onClose(await listen(LOOPBACK, config.ports.http, handlers));
  if (config.onion) onClose(await listenToTor(onionPortOf(config), handlers.request));
  for (const host of config.public ? [config.public.bind] : new Set([LOOPBACK, lan ?? LOOPBACK])) {
    onClose(
      await listenSecurely(host, config.ports.https, handlers, certificates, isShared ? divert : undefined),
    );
  }
}
