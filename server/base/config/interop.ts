/** The sections about SIP beyond Sotto's own: ordinary domains, and visitors from other homes. */
import { z } from 'zod';
import { domainName, file, network } from './values.ts';

const MAX_DOMAINS = 128;
const MAX_RESOLVERS = 4;

const domains = z
  .array(z.union([z.literal('*'), domainName]).describe('a lower-case domain name, or "*" for any'))
  .max(MAX_DOMAINS);

function isResolver(text: string): boolean {
  const [, ip = text, port = '53'] = /^([\d.]+):(\d+)$/.exec(text) ?? /^\[(.+)\]:(\d+)$/.exec(text) ?? [];
  return z.union([z.ipv4(), z.ipv6()]).safeParse(ip).success && Number(port) >= 1 && Number(port) <= 65535;
}
const A_RESOLVER = 'an IP address with or without a port, such as "192.0.2.53" or "[::1]:5353"';

export const interop = {
  ordinary: z
    .strictObject({
      call: domains
        .default([])
        .meta({ title: 'The domains that may be called. `"*"` means any domain with a public address.' }),
      accept: domains.default(['*']).meta({
        title:
          'The domains whose unsigned calls ring. Such a call is shown as unverified, because anyone can claim a domain.',
      }),
      transports: z
        .array(z.enum(['tls', 'tcp', 'udp']))
        .min(1)
        .max(3)
        .default(['tls'])
        .meta({
          title:
            'Any of `tls`, `tcp` and `udp`, in your order of preference. Without TLS, anyone on the path can read and change the set-up of a call.',
        }),
      resolvers: z
        .array(z.string().refine(isResolver, `expected ${A_RESOLVER}`).describe(A_RESOLVER))
        .max(MAX_RESOLVERS)
        .default([])
        .meta({
          title: 'DNS servers to use instead of the system’s, such as `"192.0.2.53"` or `"[::1]:5353"`.',
        }),
      permitted_addresses: z.array(network).max(MAX_DOMAINS).default([]).meta({
        title:
          'Private addresses or blocks where the domains named in `call` may have servers. This does not apply to `"*"`.',
      }),
      ca: file.optional().meta({ title: 'A PEM file of more CAs to trust for the domains named in `call`.' }),
    })
    .prefault({})
    .meta({
      title: 'Calls to and from [SIP domains that do not run Sotto](interop.md#ordinary-sip-domains).',
    }),

  roaming: z
    .strictObject({
      visitors: z
        .boolean()
        .default(false)
        .meta({ title: 'Whether this server acts as their outbound proxy.' }),
    })
    .prefault({})
    .meta({ title: 'For users of other domains who [connect through this one](interop.md#roaming).' }),
};
