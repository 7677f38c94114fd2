/** A domain's own certificate authority, for a local network and for peers that are handed its certificate. */
import { generateKeyPair, randomBytes, sign } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import ipaddr from 'ipaddr.js';
import forge from 'node-forge';

const { asn1, md, pki } = forge;

/** A certificate and its private key, in PEM. */
export interface Certified {
  cert: string;
  key: string;
}

/** RSA with 2048 bits, or ECDSA on P-256. An authority's own key is always RSA. */
export type KeyType = 'rsa' | 'ecdsa';

const DAY_MS = 86_400_000;
const AUTHORITY_DAYS = 3650;
/** Apple's systems refuse a server's certificate that lives much longer. */
const SERVER_DAYS = 397;

const LOCAL_NETWORKS = ['127.0.0.0/8', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'];

/** The tags of GeneralName, RFC 5280 section 4.2.1.6. */
const DNS_NAME = 2;
const IP_ADDRESS = 7;
/** The place of subjectPublicKeyInfo in TBSCertificate, RFC 5280 section 4.1. */
const SUBJECT_KEY_FIELD = 6;

/** Whether the authority of `domain` may vouch for a host. */
export function mayCertify(domain: string, host: string): boolean {
  if (!isIP(host)) return host === 'localhost' || host === domain || host.endsWith(`.${domain}`);
  return (
    isIP(host) === 4 &&
    LOCAL_NETWORKS.some((cidr) => ipaddr.IPv4.parse(host).match(ipaddr.IPv4.parseCIDR(cidr)))
  );
}

/** People install this authority on their phones, so it is limited to the names that `mayCertify` allows. */
export function createAuthority(domain: string): Promise<Certified> {
  return certify(
    `Sotto local CA ${randomBytes(4).toString('hex')}`,
    AUTHORITY_DAYS,
    [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
      { name: 'subjectKeyIdentifier' },
      nameConstraints(domain),
    ],
    'rsa',
  );
}

export function issueCertificate(
  authority: Certified,
  hosts: string[],
  keyType: KeyType = 'rsa',
  purposes: Record<string, true> = { serverAuth: true, clientAuth: true },
): Promise<Certified> {
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: IP_ADDRESS, ip: host } : { type: DNS_NAME, value: host },
  );
  const keyIdentifier = pki.certificateFromPem(authority.cert).generateSubjectKeyIdentifier().getBytes();
  const extensions = [
    { name: 'basicConstraints', cA: false },
    { name: 'keyUsage', digitalSignature: true, keyEncipherment: keyType === 'rsa', critical: true },
    { name: 'extKeyUsage', ...purposes },
    { name: 'subjectAltName', altNames },
    { name: 'authorityKeyIdentifier', keyIdentifier },
  ];
  return certify('Sotto server', SERVER_DAYS, extensions, keyType, authority);
}

async function certify(
  name: string,
  days: number,
  extensions: object[],
  keyType: KeyType,
  issuer?: Certified,
): Promise<Certified> {
  const generate = promisify(generateKeyPair);
  const pair = await (keyType === 'rsa'
    ? generate('rsa', { modulusLength: 2048 })
    : generate('ec', { namedCurve: 'P-256' }));
  const key = pair.privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
  const signer = pki.privateKeyFromPem(issuer?.key ?? key);
  const subject = [{ name: 'commonName', value: name }];
  const certificate = pki.createCertificate();
  certificate.publicKey = pki.setRsaPublicKey(signer.n, signer.e);
  certificate.serialNumber = `01${randomBytes(15).toString('hex')}`;
  certificate.validity.notBefore = new Date(Date.now() - DAY_MS);
  certificate.validity.notAfter = new Date(Date.now() + (days - 1) * DAY_MS);
  certificate.setSubject(subject);
  certificate.setIssuer(issuer ? pki.certificateFromPem(issuer.cert).subject.attributes : subject);
  certificate.setExtensions(extensions);
  // This only lays the certificate out. The signature follows below, from OpenSSL.
  certificate.sign({ ...signer, sign: () => '' }, md.sha256.create());

  // node-forge writes only RSA keys, so it was given the signer's. The subject's now takes that place.
  const signed = certificate.tbsCertificate;
  const spki = pair.publicKey.export({ type: 'spki', format: 'der' });
  (signed.value as forge.asn1.Asn1[])[SUBJECT_KEY_FIELD] = asn1.fromDer(spki.toString('binary'));
  const der = Buffer.from(asn1.toDer(signed).getBytes(), 'binary');
  certificate.signature = sign('sha256', der, issuer?.key ?? key).toString('binary');
  return { cert: pki.certificateToPem(certificate), key };
}

/** RFC 5280 section 4.2.1.10, which node-forge does not know. */
function nameConstraints(domain: string) {
  const sequence = (...items: forge.asn1.Asn1[]) =>
    asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SEQUENCE, true, items);
  const subtree = (tag: number, value: string) =>
    sequence(asn1.create(asn1.Class.CONTEXT_SPECIFIC, tag, false, value));
  const network = (cidr: string) => {
    const [address, bits] = ipaddr.IPv4.parseCIDR(cidr);
    return String.fromCharCode(...address.octets, ...ipaddr.IPv4.subnetMaskFromPrefixLength(bits).octets);
  };
  const permitted = [
    ...[...new Set([domain, 'localhost'])].map((name) => subtree(DNS_NAME, name)),
    ...LOCAL_NETWORKS.map((cidr) => subtree(IP_ADDRESS, network(cidr))),
  ];
  return {
    id: '2.5.29.30',
    critical: true,
    value: sequence(asn1.create(asn1.Class.CONTEXT_SPECIFIC, 0, true, permitted)),
  };
}
