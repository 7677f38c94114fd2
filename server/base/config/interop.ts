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
      call: domains.default([]),
      accept: domains.default(['*']),
      transports: z
        .array(z.enum(['tls', 'tcp', 'udp']))
        .min(1)
        .max(3)
        .default(['tls']),
      resolvers: z
        .array(z.string().refine(isResolver, `expected ${A_RESOLVER}`).describe(A_RESOLVER))
        .max(MAX_RESOLVERS)
        .default([]),
      permitted_addresses: z.array(network).max(MAX_DOMAINS).default([]),
      ca: file.optional(),
    })
    .prefault({}),

  roaming: z.strictObject({ visitors: z.boolean().default(false) }).prefault({}),
};
