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
      host,
      bind: address,
      port: port.optional(),
      sip_name: domainName.optional(),
      turn_name: domainName.optional(),
    })
    .optional(),

  proxy: z.strictObject({ trusted: z.array(network).min(1).max(MAX_PROXIES) }).optional(),

  tls: z
    .strictObject({
      certificate: file.optional(),
      key: file.optional(),
      key_type: z.enum(['rsa', 'ecdsa']).optional(),
      client_ca: file.optional(),
    })
    .refine((tls) => !tls.certificate === !tls.key, 'expected both certificate and key, or neither')
    .refine((tls) => !(tls.key && tls.key_type), 'expected no key_type beside a key of your own')
    .prefault({}),

  acme: z
    .strictObject({
      directory: z.url({ protocol: /^https$/ }).describe("the https:// URL of a CA's ACME directory"),
      email: z.email().describe('an email address').optional(),
      ca: file.optional(),
      names: z.array(domainName).max(MAX_OTHER_NAMES).default([]),
    })
    .optional(),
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
