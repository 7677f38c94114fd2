/**
 * Joins a browser's WebSocket to one of the entry's own at a listed home, and copies the bytes unread. The entry writes both
 * HTTP heads itself. So no header of the browser reaches the home, and no redirect or cookie of the home reaches the browser.
 */

import { hash, randomBytes } from 'node:crypto';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { CHANNEL_PROTOCOL, CHANNEL_QUERY, type SeenChannel } from '../../../shared/api/entry.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import { HTTPS_PORT } from '../../base/config/config.ts';
import { hostOfUrl } from '../../base/network/address-guard.ts';
import { type IsExempt, networkOf, Tally } from '../../base/network/sources.ts';
import { refuseUpgrade, SourceRate } from '../../sip/edge/index.ts';
import type { ListedHome } from './state.ts';

/** RFC 6455 section 1.3. */
const GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
/** A tab's random value, by which the balancer of a cluster finds the node that has its call. */
const PROTOCOLS = new RegExp(`^${CHANNEL_PROTOCOL.replace('.', '\\.')}(?:, ?(tab\\.[\\w-]{1,36}))?$`);
const HTTP_PORT = 80;
const KEEP_ALIVE_MS = 60_000;
const SWEEP_MS = 10_000;

interface Splice extends Omit<SeenChannel, 'bytesUp' | 'bytesDown'> {
  browser: Socket;
}

/** A reset shows as `close`, and the error would name the browser's address. */
function ignore(): void {}

export class Forwarder {
  readonly #listed: () => ListedHome[];
  readonly #isExempt: IsExempt;
  readonly #splices = new Set<Splice>();
  readonly #ofSource = new Tally();
  readonly #ofHome = new Tally();
  readonly #arrivals = new SourceRate(
    ENTRY_LIMITS.newChannelsPerSecond,
    () => performance.now(),
    ENTRY_LIMITS.channelsOfSource,
  );
  readonly #sweeper = setInterval(() => this.#arrivals.sweep(), SWEEP_MS).unref();
  /** One for each connection would take more memory than the connection does. */
  readonly #trust = new WeakMap<ListedHome, SecureContext>();

  constructor(listed: () => ListedHome[], isExempt: IsExempt) {
    this.#listed = listed;
    this.#isExempt = isExempt;
  }

  readonly upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer, address: string): void => {
    const { 'sec-websocket-key': key = '', 'sec-websocket-protocol': offered = '' } = request.headers;
    const domain = URL.parse(request.url ?? '', 'http://host')?.searchParams.get(CHANNEL_QUERY);
    const home = this.#listed().find((one) => one.domain === domain);
    const [isChannel, tab] = PROTOCOLS.exec(offered) ?? [];
    // A client must wait for the answer before it sends (RFC 6455 section 4.1).
    if (!isChannel || !key || head.length > 0) refuseUpgrade(socket, '400 Bad Request');
    else if (!home) refuseUpgrade(socket, '404 Not Found');
    else if (!this.#admits(address)) refuseUpgrade(socket, '429 Too Many Requests');
    else if (this.#ofHome.of(home.domain) >= ENTRY_LIMITS.channels)
      refuseUpgrade(socket, '503 Service Unavailable');
    else {
      this.#count({ address, home: home.domain, since: Date.now(), browser: request.socket });
      this.#dial(request.socket, home, tab, hash('sha1', key + GUID, 'base64'));
    }
  };

  seen(): SeenChannel[] {
    return [...this.#splices].map(({ browser, ...known }) => ({
      ...known,
      bytesUp: browser.bytesRead,
      bytesDown: browser.bytesWritten,
    }));
  }

  /** Closes the channels to a home. */
  drop(domain: string): void {
    for (const { home, browser } of this.#splices) if (home === domain) browser.destroy();
  }

  /** The channels end with the port that they came to. */
  close(): void {
    clearInterval(this.#sweeper);
  }

  #admits(address: string): boolean {
    const source = networkOf(address);
    return (
      this.#isExempt(address) ||
      (this.#ofSource.of(source) < ENTRY_LIMITS.channelsOfSource && this.#arrivals.take(source))
    );
  }

  #count(splice: Splice): void {
    const change = (step: number) => {
      this.#ofSource.add(networkOf(splice.address), step);
      this.#ofHome.add(splice.home, step);
    };
    change(1);
    this.#splices.add(splice);
    splice.browser.on('error', ignore).on('close', () => this.#splices.delete(splice) && change(-1));
  }

  /** Without an agent of `node:https`, which would stay in memory beside each connection. */
  #connect(url: URL, home: ListedHome): Socket {
    const host = hostOfUrl(url);
    if (url.protocol !== 'https:') return connect(Number(url.port || HTTP_PORT), host);
    const secureContext = this.#trust.get(home) ?? createSecureContext({ ca: home.ca ?? undefined });
    this.#trust.set(home, secureContext);
    return connectTls({
      host,
      port: Number(url.port || HTTPS_PORT),
      servername: isIP(host) ? '' : host,
      secureContext,
    });
  }

  #dial(browser: Socket, home: ListedHome, tab: string | undefined, accept: string): void {
    const url = new URL(`${home.url}${ROUTES.sip}?${CHANNEL_QUERY}`);
    const headers = {
      host: url.host,
      connection: 'Upgrade',
      upgrade: 'websocket',
      authorization: `Bearer ${home.password}`,
      'sec-websocket-version': '13',
      'sec-websocket-key': randomBytes(16).toString('base64'),
      'sec-websocket-protocol': tab ? `${CHANNEL_PROTOCOL}, ${tab}` : CHANNEL_PROTOCOL,
    };
    const request = httpRequest({
      path: url.pathname + url.search,
      headers,
      createConnection: () => this.#connect(url, home),
    });
    const abandon = () => request.destroy();
    const deadline = setTimeout(abandon, ENTRY_LIMITS.handshakeMs);
    browser.on('close', abandon);
    let isJoined = false;
    request.on('error', ignore).on('response', abandon);
    request.on('upgrade', (_, upstream, early) => {
      isJoined = true;
      browser.write(
        'HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n' +
          `Sec-WebSocket-Accept: ${accept}\r\nSec-WebSocket-Protocol: ${CHANNEL_PROTOCOL}\r\n\r\n`,
      );
      if (early.length > 0) upstream.unshift(early);
      copy(browser, upstream);
      copy(upstream, browser);
    });
    request.on('close', () => {
      clearTimeout(deadline);
      browser.off('close', abandon);
      if (!isJoined) refuseUpgrade(browser, '502 Bad Gateway');
    });
    request.end();
  }
}

/** When one side has gone, what it sent last, such as a BYE, still gets a moment to leave. */
function copy(from: Socket, to: Socket): void {
  from.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS).on('error', ignore);
  const finish = () => {
    to.destroySoon();
    setTimeout(() => to.destroy(), ENTRY_LIMITS.lingerMs).unref();
  };
  if (from.destroyed) finish();
  else from.on('end', finish).on('close', finish).pipe(to, { end: false });
}
