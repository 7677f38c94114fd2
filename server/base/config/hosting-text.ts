/** The part of the file that says how the world reaches this server. What was not chosen stands as a comment. */

export const LETS_ENCRYPT = 'https://acme-v02.api.letsencrypt.org/directory';

type Chosen<Key extends string> = { [key in Key]?: string | string[] | number | undefined } | undefined;

/** What `sotto init` was told. */
export interface Hosting {
  public?: Chosen<'host' | 'bind' | 'port' | 'sip_name' | 'turn_name'>;
  proxy?: Chosen<'trusted'>;
  tls?: Chosen<'certificate' | 'key'>;
  acme?: Chosen<'directory' | 'email'>;
  relay?: Chosen<'address'>;
}

/** JSON's strings, numbers and lists of them are TOML's too. */
export const line = (key: string, value: unknown, example: unknown, comment?: string): string =>
  `${value === undefined ? '# ' : ''}${key} = ${JSON.stringify(value ?? example)}${comment ? `  # ${comment}` : ''}`;

const section = (name: string, chosen: Chosen<string>, keys: Record<string, [unknown, string?]>): string =>
  [
    `${chosen ? '' : '# '}[${name}]`,
    ...Object.entries(keys).map(([key, [example, comment]]) => line(key, chosen?.[key], example, comment)),
  ].join('\n');

export function hostingText(domain: string, hosting: Hosting): string {
  const reach = section('public', hosting.public, {
    host: [domain, 'the name or address that others use'],
    bind: ['::', '"::" is every address, IPv6 and IPv4; "0.0.0.0" is every IPv4 address'],
    port: [443, 'the port of HTTPS as others see it, if NAT or a proxy changes it'],
    sip_name: [`sip.${domain}`, 'under this name, SIP over TLS shares the port of HTTPS'],
    turn_name: [`turn.${domain}`, 'and under this one, TURN over TLS'],
  });
  const proxy = section('proxy', hosting.proxy, { trusted: [['127.0.0.1']] });
  const acme = section('acme', hosting.acme, {
    directory: [LETS_ENCRYPT],
    email: [`admin@${domain}`, "for the CA's notices"],
  });
  const tls = section('tls', hosting.tls, {
    certificate: ['fullchain.pem'],
    key: ['privkey.pem'],
    key_type: ['ecdsa', 'in place of those two: the kind of key to make, by default "rsa"'],
    client_ca: ['phones.pem', 'SIP over TLS then needs a client certificate from one of these CAs'],
  });
  return `# Without this section, nothing listens beyond loopback.
${reach}

# Reverse proxies, such as Caddy or nginx. From these alone, X-Forwarded-For is believed.
${proxy}

# Certificates from a CA, ordered and renewed by the server. Naming a CA agrees to its terms.
${acme}

# Or from files, which are read again when they change. With neither, from this domain's own CA, ca.crt.
${tls}`;
}
