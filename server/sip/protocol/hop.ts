import { isIPv6 } from 'node:net';
import { uriHost } from '../../base/config/config.ts';
import type { Hop } from '../edge/index.ts';

export type { Hop };

const SIP_URI = /^(sips?):(?:([a-z\d.-]+)|\[([a-f\d:.]+)\])(?::(\d{1,5}))?((?:;[\w.=-]+)*)$/;

/** Reads `sip:host[:port][;transport=…]`, with the defaults of RFC 3263 section 4. */
export function readHop(uri: string): Hop | undefined {
  const [, scheme, name, ipv6, digits, parameters = ''] = SIP_URI.exec(uri.trim().toLowerCase()) ?? [];
  const host = ipv6 && isIPv6(ipv6) ? ipv6 : name;
  const transport = scheme === 'sips' ? 'tls' : (/;transport=([^;]*)/.exec(parameters)?.[1] ?? 'udp');
  if (!host || (transport !== 'udp' && transport !== 'tcp' && transport !== 'tls')) return undefined;
  const port = Number(digits ?? (transport === 'tls' ? 5061 : 5060));
  return port >= 1 && port <= 65535 ? { transport, host, port } : undefined;
}

/** The next hop that leads back over a client's own connection (RFC 5626 section 3.5). */
export const formatFlow = (peer: Parameters<typeof formatHop>[0]): string => `${formatHop(peer)};ob`;

export const formatHop = ({
  transport,
  host,
  port,
}: Omit<Hop, 'transport'> & { transport: string }): string =>
  `sip:${uriHost(host)}:${port};transport=${transport}`;
