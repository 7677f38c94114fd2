/**
 * The port to which Tor brings the guests of an onion service. It serves the guest's page and messages, and nothing
 * else: a call would send packets outside Tor.
 */
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { ROUTES } from '../../../shared/api/home.ts';
import { SHORT_PREFIX } from '../../../shared/api/pages.ts';
import { GUEST_PAGE, GUEST_ROUTES } from '../../../shared/links/api.ts';
import { SENDER_ROUTES } from '../../../shared/messages/api.ts';
import type { Config } from '../../base/config/config.ts';

/** What Tor sends first with `HiddenServiceExportCircuitID haproxy`. The last 32 bits number the visitor's circuit. */
const PROXY_LINE = /^PROXY TCP6 fc00:dead:beef:4dad::([\da-f]{1,4}):([\da-f]{1,4}) ::1 \d{1,5} \d{1,5}\r\n/;
const MAX_LINE_BYTES = 107;

const SERVED = new Set([
  '/',
  `${GUEST_PAGE}*`,
  `${SHORT_PREFIX}*`,
  ROUTES.service,
  GUEST_ROUTES.short,
  GUEST_ROUTES.card,
  GUEST_ROUTES.logo,
  ...Object.values(SENDER_ROUTES),
  `${SENDER_ROUTES.chunks}/:place`,
]);

const circuits = new WeakMap<Socket, string>();

export const onionPortOf = ({ onion, ports }: Config): number => onion?.port ?? ports.http + 7;

export const isServedToOnion = (route: string | undefined): boolean => SERVED.has(route ?? '');

/** What limits count in place of an address, for a request that came through Tor. It has no colon, so it is no network. */
export const circuitOf = ({ socket }: Pick<IncomingMessage, 'socket'>): string | undefined =>
  circuits.get(socket);

/** For `readFirst`. Any other beginning than Tor's line ends the connection. */
export function readProxyLine(bytes: Buffer, socket: Socket) {
  const start = bytes.toString('latin1', 0, MAX_LINE_BYTES);
  const [line, high, low] = PROXY_LINE.exec(start) ?? [];
  if (line) circuits.set(socket, `circuit ${high} ${low}`);
  else if (start.includes('\n') || start.length === MAX_LINE_BYTES) socket.destroy();
  if (!line) return undefined;
  // Unlike a TLS server, an HTTP server does not read what a paused socket holds.
  process.nextTick(() => socket.resume());
  return { rest: bytes.subarray(line.length) };
}
