/** The `[cluster]` section of the configuration. */
import { z } from 'zod';
import { address, EMBEDDED, RELAY_NAME } from './values.ts';

export const cluster = z
  .strictObject({
    postgres: z
      .string()
      .regex(/^postgres(?:ql)?:\/\//)
      .describe('a URL such as "postgres://sotto:password@10.0.0.5/sotto"')
      .meta({ title: 'A `postgres://` URL. Add `?sslmode=verify-full` for TLS.' }),
    redis: z
      .string()
      .regex(/^(?:rediss?:\/\/|\/)/)
      .describe('a URL such as "redis://:password@10.0.0.6", or the path of a Unix socket')
      .meta({ title: 'A `redis://` URL, a `rediss://` URL for TLS, or the path of a Unix socket.' }),
    address: address.meta({
      title: 'The IP address at which the other nodes reach this node’s `ports.sips`.',
    }),
    node: z.string().regex(RELAY_NAME).describe('1 to 32 of a-z, 0-9 and "-"').default(EMBEDDED).meta({
      title:
        'The name of the relay inside this node. It has up to 32 lower-case letters, digits and hyphens.',
    }),
  })
  .optional()
  .meta({
    title:
      'With this section, the server is one node of [a cluster](cluster.md). Within this section, only `address` and `node` differ between nodes.',
  });

export type ClusterSettings = NonNullable<z.infer<typeof cluster>>;

interface Sections {
  cluster?: ClusterSettings | undefined;
  public?: object | undefined;
  acme?: object | undefined;
  relay: { embedded: boolean; address?: string | undefined };
}

/** What `public.host` stands for on one machine would lead to the balancer, and so to any node. */
export function checkCluster(
  { cluster, public: reach, acme, relay }: Sections,
  context: z.RefinementCtx,
): void {
  const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
  if (!cluster) return;
  if (acme)
    refuse(['acme', 'directory'], 'expected no [acme] beside [cluster]; name certificate files under [tls]');
  if (reach && relay.embedded && !relay.address)
    refuse(
      ['relay', 'address'],
      "expected this node's own public address, or embedded = false under [relay]",
    );
}
