/** Tries the running server under its public names, on each of their addresses. */
import { once } from 'node:events';
import { ROUTES } from '../../../shared/api/home.ts';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { hostOf, secureOriginOf, sipsOf } from '../../base/config/config.ts';
import { hostOfUrl, isPublicName } from '../../base/network/address-guard.ts';
import { SOURCE_PATH, type SourceReport } from '../../http/ports/proxy.ts';
import { type Finding, fault, ok, type Subject, warning } from './finding.ts';
import { get, labelOf, PING, type Place, PONG, placeOf, unreachable, visiting } from './probes.ts';
import { isOwnDocument } from './server.ts';

/** RFC 5737: nobody's. */
const CLAIMED = '192.0.2.99';

export async function checkPorts(subject: Subject): Promise<Finding[]> {
  const { config } = subject.domain;
  const origin = secureOriginOf(config);
  const { host, port } = sipsOf(config);
  const findings = [
    ...(await subject.resolve(hostOf(config))).map((address) => checkPage(subject, origin, address)),
    ...(await subject.resolve(host)).map((address) => checkSip(subject, { address, port, name: host })),
  ];
  const home = `https://${config.domain}`;
  if (config.public && origin !== home && isPublicName(config.domain))
    findings.push(checkDocument(subject, home));
  return Promise.all(findings);
}

async function checkPage(subject: Subject, origin: string, address: string): Promise<Finding> {
  const place = placeOf(new URL(origin), address);
  const ask = (path: string, headers = {}) => get(subject, place, new URL(origin + path), headers);
  try {
    const { status, body } = await ask(DOCUMENT_PATH);
    if (!isOwnDocument(subject, body)) {
      const { proxy, ports } = subject.domain.config;
      const remedy = proxy
        ? `Have the proxy pass everything to 127.0.0.1:${ports.http}.`
        : 'Point the name, and any forwarding, at this machine.';
      return fault('page_other', `Another server answers at ${labelOf(place)} (HTTP ${status})`, remedy);
    }
    const plain: SourceReport = JSON.parse((await ask(SOURCE_PATH)).body);
    if (plain.ignored) {
      const text = 'A proxy serves the page but is not trusted, so all clients share its limits';
      return fault('proxy_untrusted', text, `Add "${plain.address}" to proxy.trusted.`);
    }
    if ((await ask(SOURCE_PATH, { 'x-forwarded-for': CLAIMED })).body.includes(`"${CLAIMED}"`)) {
      const remedy = 'Have it set X-Forwarded-For to the address of its client, as deploy/nginx.conf does.';
      return fault('proxy_forgeable', 'The proxy lets a client claim any address', remedy);
    }
    // RFC 6455 section 4.1. Without the subprotocol the edge answers 400, and a request that is no upgrade gets 404.
    if ((await ask(ROUTES.sip, { connection: 'Upgrade', upgrade: 'websocket' })).status === 404) {
      const remedy = 'Have it pass the Upgrade and Connection headers on, as deploy/nginx.conf does.';
      return fault('proxy_websocket', 'The proxy does not pass WebSocket, so no browser can call', remedy);
    }
    return ok(`The page is at ${labelOf(place)}`);
  } catch (error) {
    return unreachable('The page', place, error);
  }
}

async function checkSip(subject: Subject, place: Place): Promise<Finding> {
  const other = fault(
    'sip_other',
    `What answers at ${labelOf(place)} is not SIP`,
    'Forward that port to this server.',
  );
  let isOpen = false;
  try {
    const isSip = await visiting(subject, place, async (socket) => {
      isOpen = true;
      // Beyond the handshake, only those with a client certificate are answered.
      if (subject.domain.config.tls.client_ca) return true;
      socket.write(PING);
      return String(await once(socket, 'data')) === PONG;
    });
    return isSip ? ok(`SIP over TLS is at ${labelOf(place)}`) : other;
  } catch (error) {
    return isOpen ? other : unreachable('SIP over TLS', place, error);
  }
}

/** Other domains look for the document under the domain's own name, on port 443. */
export async function checkDocument(subject: Subject, origin: string): Promise<Finding> {
  const url = new URL(origin + DOCUMENT_PATH);
  const [address] = await subject.resolve(hostOfUrl(url));
  // Whatever the cause, the remedy is the same.
  const answer = address && (await get(subject, placeOf(url, address), url).catch(() => undefined));
  if (answer && isOwnDocument(subject, answer.body)) return ok(`Other domains find ${url}`);
  const own = secureOriginOf(subject.domain.config);
  return warning(
    'document_missing',
    `Other domains do not find ${url}`,
    `Have that server proxy it, without a redirect, from ${own}. Or each runs "sotto peer add" with that URL.`,
  );
}
