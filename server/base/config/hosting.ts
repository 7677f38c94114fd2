/** The sections that say how the world reaches this server, and the rules between them. */
import { isIP } from 'node:net';
import { z } from 'zod';
import type { Ports } from './ports.ts';
import { address, domainName, file, host, network, port } from './values.ts';

const MAX_PROXIES = 32;
const MAX_OTHER_NAMES = 16;

export const hosting = {
  public: z
    .strictObject({
      host: host.meta({ title: 'The name or IP address at which others reach the server.' }),
      bind: address.meta({
        title: 'The address to listen on. `::` means all addresses, and `0.0.0.0` all those of IPv4.',
      }),
      port: port.optional().meta({
        title:
          'The port of HTTPS as others see it. Without it, that is `ports.https`, or 443 behind a proxy.',
      }),
      sip_name: domainName.optional().meta({
        title:
          'A second name, under which SIP over TLS is also served on the port of HTTPS. It does not work behind a proxy.',
      }),
      turn_name: domainName.optional().meta({ title: 'The same, for TURN over TLS.' }),
    })
    .optional()
    .meta({
      title:
        'Without this section, nothing listens beyond loopback. [Hosting](hosting.md) shows the usual set-ups.',
    }),

  proxy: z
    .strictObject({
      trusted: z.array(network).min(1).max(MAX_PROXIES).meta({
        title:
          'The addresses or blocks of your proxies. Sotto takes the last address in their `X-Forwarded-For` as the client’s.',
      }),
    })
    .optional()
    .meta({ title: 'For a server behind a reverse proxy.' }),

  tls: z
    .strictObject({
      certificate: file
        .optional()
        .meta({ title: 'A PEM file with your certificate. It is read again when it changes.' }),
      key: file.optional().meta({ title: 'A PEM file with that certificate’s key.' }),
      key_type: z.enum(['rsa', 'ecdsa']).optional().meta({
        title:
          'The key for a certificate from ACME or the local CA. It is `rsa` (2048 bits) unless you choose `ecdsa` (P-256), whose handshake is cheaper.',
      }),
      client_ca: file.optional().meta({
        title:
          'A PEM file of CAs. Whoever connects for SIP over TLS must then show a certificate from one of them, as well as a password or signature. Browsers are never asked.',
      }),
    })
    .refine((tls) => !tls.certificate === !tls.key, 'expected both certificate and key, or neither')
    .refine((tls) => !(tls.key && tls.key_type), 'expected no key_type beside a key of your own')
    .prefault({})
    .meta({ title: 'Without a certificate here, and without `[acme]`, the server’s local CA issues one.' }),

  acme: z
    .strictObject({
      directory: z
        .url({ protocol: /^https$/ })
        .describe("the https:// URL of a CA's ACME directory")
        .meta({
          title:
            'The `https://` URL of the CA’s directory. If you change it, the server gets a new account and certificate.',
        }),
      email: z
        .email()
        .describe('an email address')
        .optional()
        .meta({ title: 'Where the CA may send notices.' }),
      ca: file.optional().meta({ title: 'A PEM file with the CA that certifies a private directory.' }),
      names: z
        .array(domainName)
        .max(MAX_OTHER_NAMES)
        .default([])
        .meta({ title: 'More names for the certificate, beside those under `[public]`.' }),
    })
    .optional()
    .meta({
      title: 'With this section, the server orders and renews its certificate, and agrees to the CA’s terms.',
    }),
};

type Sections = z.infer<z.ZodObject<typeof hosting>> & { ports: Ports };

export function checkHosting({ public: reach, proxy, tls, acme, ports }: Sections, context: z.RefinementCtx) {
  const refuse = (key: string, message: string) =>
    context.addIssue({ code: 'custom', path: key.split('.'), message });

  for (const [key, name, other] of [
    ['public.sip_name', reach?.sip_name, undefined],
    ['public.turn_name', reach?.turn_name, reach?.sip_name],
  ] as const) {
    if (!name) continue;
    if (name === reach?.host || name === other)
      refuse(key, 'expected a name that nothing else has, since names tell the services on one port apart');
    if (proxy) refuse(key, 'expected none beside [proxy], which has the port; remove one of the two');
  }
  if (ports.sips === ports.https)
    refuse('ports.sips', 'expected another port than ports.https; to share that, set public.sip_name');
  if (proxy && !reach) refuse('public.host', 'expected the name at which the proxy serves the page');
  if (!acme) return;
  if (tls.key) refuse('tls.certificate', 'expected none beside [acme]; remove one of the two');
  if (!reach || isIP(reach.host)) refuse('public.host', 'expected a DNS name, for [acme] to certify');
}
