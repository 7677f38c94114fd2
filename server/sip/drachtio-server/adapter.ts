/** Makes drachtio-server keep the promises on which the application relies, as the embedded edge does. */
import type { Dial } from '../edge/index.ts';
import type { Dialog, Engine, Headers, Reply } from '../protocol/engine.ts';
import { formatHop, type Hop, readHop } from '../protocol/hop.ts';
import { GONE, UNREACHABLE } from '../protocol/statuses.ts';
import type { Bridge } from './bridge.ts';

/** A next hop that leads back over a client's connection, with its port and transport. */
const FLOW = /:(\d+);transport=(\w+);ob$/;

/**
 * The server ties a registered Contact to its connection, and sends there every request for that Contact,
 * whatever its next hop or dialog. All browsers have the same Contact, and anyone can claim one. It reads only
 * the first Contact of the 200, so one that has expired goes first, and nothing is tied.
 */
const EXPIRED_CONTACT = '<sip:nobody@sotto.invalid>;expires=0';

/** Tells the filter where a request is to go. The filter takes it off. */
const HOP_HEADER = 'Sotto-Hop';

/** `filter` gives the proxy through which other domains are dialled, if the operator has named one. */
export function adapt(
  engine: Engine,
  bridge: Bridge,
  dial: Dial,
  filter: () => Omit<Hop, 'transport'> | undefined,
): Engine {
  /** Gives the next hop as the server must hear it, or the status that the edge would make up. */
  async function resolve(nextHop: string): Promise<string | number> {
    const [flow, port, transport] = FLOW.exec(nextHop) ?? [];
    if (flow) return transport?.startsWith('ws') ? (bridge.hopTo(Number(port)) ?? GONE) : nextHop;
    // The server would resolve a name by itself, behind the back of the address guard.
    const hop = readHop(nextHop);
    const place = hop && (await dial(hop).catch(() => undefined));
    return place ? formatHop({ ...hop, host: place.address, port: place.port ?? hop.port }) : UNREACHABLE;
  }

  function send<Options extends { proxy: string; headers: Headers }>(
    options: Options,
    go: (options: Options) => void,
    fail: (error: Error & { status?: number }, nothing: never) => void,
  ): void {
    resolve(options.proxy)
      .then((proxy) => {
        if (typeof proxy === 'number') throw Object.assign(new Error('No way there'), { status: proxy });
        const headers = withoutPlaceholders(options.headers);
        // On a connection of its own, the server would send on wherever the other domain told it to.
        const through = proxy.endsWith(';transport=tls') && filter();
        if (!through) return go({ ...options, proxy, headers });
        const hop = formatHop({ ...through, transport: 'tcp' });
        go({ ...options, proxy: hop, headers: { ...headers, [HOP_HEADER]: proxy } });
      })
      .catch((error) => fail(error, undefined as never));
  }

  /** A call tells its party's requests from a stranger's by their source. */
  const following =
    <Failure>(done: (error: Failure, dialog: Dialog) => void): typeof done =>
    (error, dialog) => {
      if (!error) {
        if (dialog.res) bridge.restoreSource(dialog.res);
        for (const event of ['modify', 'options']) dialog.on(event, bridge.restoreSource);
      }
      done(error, dialog);
    };

  return {
    use: (method, handler) =>
      engine.use(method, (request, reply) => {
        bridge.restoreSource(request);
        mendResponses(reply, method);
        handler(request, reply);
      }),
    request: (uri, options, callback) => send(options, (all) => engine.request(uri, all, callback), callback),
    createUAC: (uri, options, progress, done) =>
      send(options, (all) => engine.createUAC(uri, all, progress, following(done)), done),
    createUAS: (request, reply, options, done) => engine.createUAS(request, reply, options, following(done)),
  };
}

function mendResponses(reply: Reply, method: string): void {
  // drachtio-srf itself sends the 200 to an INVITE through this, with a callback.
  const send = reply.send.bind(reply) as (...parameters: unknown[]) => void;
  reply.send = (status, options, ...rest) => {
    const headers = { ...options?.headers };
    if (method === 'register' && headers.contact) headers.contact = `${EXPIRED_CONTACT}, ${headers.contact}`;
    // Challenges may not share a line (RFC 3261 section 7.3.1), and SIP.js drops a response in which they do.
    for (const name of ['www-authenticate', 'proxy-authenticate']) {
      if (headers[name]) headers[name] = headers[name].replaceAll(', Digest ', `\r\n${name}: Digest `);
    }
    send(status, { ...options, headers }, ...rest);
  };
}

/** Wherever these headers hold "localhost", the server would put its own address in place of their domain. */
function withoutPlaceholders(headers: Headers): Headers {
  const escaped = { ...headers };
  for (const name of ['from', 'to']) {
    if (headers[name]) escaped[name] = headers[name].replaceAll('localhost', '%6Cocalhost');
  }
  return escaped;
}
