/** Each peer, by the same steps as a call to it. */
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { DocumentError } from '../../../shared/federation/domain-document.ts';
import { LOOPBACK } from '../../base/config/config.ts';
import type { Directory } from '../../home/federation/directory.ts';
import { fetchDocument } from '../../home/federation/fetch-document.ts';
import type { Peer } from '../../home/federation/peers.ts';
import { readHop } from '../../sip/protocol/hop.ts';
import { hasClientCertificate } from './certificate.ts';
import { type Finding, fault, ok, type Subject, skipped } from './finding.ts';
import { codeOf, PING, visiting } from './probes.ts';

const REFUSAL_MS = 1000;

const isAboutCertificate = (code: string) => /CERT|UNABLE_TO_VERIFY/.test(code);

/** In TLS 1.3 the refusal follows the handshake (RFC 8446 section 4.4.2.4). An answer to a keep-alive rules it out. */
async function awaitRefusal(socket: Socket): Promise<void> {
  socket.write(PING);
  // Silence is no refusal, and `visiting` reports the socket's errors.
  await once(socket, 'data', { signal: AbortSignal.timeout(REFUSAL_MS) }).catch(() => {});
}

export async function checkPeer(subject: Subject, directory: Directory, peer: Peer): Promise<Finding> {
  const { domain, url } = peer;
  const repeat = (option: string) => `repeat "sotto peer add ${domain}" with ${option}.`;
  const certificateFault = (what: string, code: string) =>
    fault(
      'peer_certificate',
      `The certificate of ${what} is refused (${code})`,
      `Tell its operator or, for a private CA, ${repeat('--ca')}`,
    );
  try {
    await fetchDocument(domain, peer);
  } catch (error) {
    const code = codeOf(error);
    if (isAboutCertificate(code)) return certificateFault(url, code);
    // A peer may have any address, so this means that it has none.
    if (code === 'no_permitted_address')
      return fault(
        'peer_unreachable',
        `The name in ${url} does not resolve`,
        `Check DNS, or ${repeat('the right --url')}`,
      );
    if (code === 'expired')
      return fault(
        'peer_expired',
        `The document of ${domain} has expired`,
        'Set the clock here, or tell its operator.',
      );
    const remedy = `Ask its operator whether it runs, or ${repeat('the right --url')}`;
    return error instanceof DocumentError || error instanceof SyntaxError || code.startsWith('http_')
      ? fault('peer_document', `${url} does not give the document of ${domain} (${code})`, remedy)
      : fault('peer_unreachable', `${domain} does not answer at ${url} (${code})`, remedy);
  }

  const uri = await directory.route(domain, LOOPBACK);
  const hop = uri && readHop(uri);
  const way = hop && (await directory.dial(hop));
  const remedy = `Ask its operator to open that port, or ${repeat('another --via')}`;
  if (!hop || !way) return fault('peer_sip', `The SIP address of ${domain} does not resolve`, remedy);
  if (hop.transport === 'udp')
    return skipped('peer_udp', `${domain} gives its document; ${uri} cannot be tried`, 'Place a call to it.');
  try {
    const place = {
      address: way.address,
      port: hop.port,
      name: hop.transport === 'tls' ? hop.host : undefined,
    };
    const showsNone = way.ordinary && place.name && !(await hasClientCertificate(subject));
    await visiting({ ...subject, roots: way.ca }, place, showsNone ? awaitRefusal : () => {});
    return ok(`${domain} gives its document, and answers at ${uri}`);
  } catch (error) {
    const code = codeOf(error);
    if (code.endsWith('ALERT_CERTIFICATE_REQUIRED'))
      return fault(
        'peer_client_certificate',
        `${uri} requires a client certificate, and this server's certificate is for servers only`,
        'Ask its operator not to require one. In Kamailio, that is "require_certificate = no".',
      );
    if (isAboutCertificate(code)) return certificateFault(uri, code);
    return fault('peer_sip', `${domain} does not answer at ${uri} (${code})`, remedy);
  }
}
