/** Public CAs issue certificates for servers only, and a domain that connects to another has no other to show. */
import { X509Certificate } from 'node:crypto';
import type { DetailedPeerCertificate, TLSSocket } from 'node:tls';

/** The extended key usages of RFC 5280 §4.2.1.12. */
const SERVER_AUTH = '1.3.6.1.5.5.7.3.1';
const CLIENT_AUTH = '1.3.6.1.5.5.7.3.2';
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** Certificates between a client's own and the trusted one. */
const MAX_INTERMEDIATES = 4;

/** One that names no usage allows all. */
const allows = ({ keyUsage }: X509Certificate, usage: string) => keyUsage?.includes(usage) ?? true;

export const allowsClientAuth = (pem: string): boolean => allows(new X509Certificate(pem), CLIENT_AUTH);

const hasIssued = (issuer: X509Certificate, subject: X509Certificate) =>
  issuer.ca && subject.checkIssued(issuer) && subject.verify(issuer.publicKey);

/**
 * Whether a client has shown a certificate from one of the `authorities`, for clients or for servers.
 *
 * OpenSSL refuses the second kind, and Node reports only the last of OpenSSL's objections. It checks signatures,
 * dates and name constraints after the purpose, so those have passed. It looks for a trusted issuer before, so that
 * is done again here.
 */
export function isTrustedClient(socket: TLSSocket, authorities: string): boolean {
  if (socket.authorized) return true;
  if (String(socket.authorizationError) !== 'INVALID_PURPOSE') return false;
  const trusted = Array.from(authorities.matchAll(PEM), ([pem]) => new X509Certificate(pem));
  let link: DetailedPeerCertificate | undefined = socket.getPeerCertificate(true);
  let subject: X509Certificate | undefined;
  for (let depth = 0; link?.raw && depth <= MAX_INTERMEDIATES; depth++, link = link.issuerCertificate) {
    const certificate = new X509Certificate(link.raw);
    if (!allows(certificate, SERVER_AUTH) || (subject && !hasIssued(certificate, subject))) return false;
    if (trusted.some((authority) => hasIssued(authority, certificate))) return true;
    subject = certificate;
  }
  return false;
}
