/** The `[cluster]` section of the configuration. */
import { z } from 'zod';
import { address, EMBEDDED, RELAY_NAME } from './values.ts';

export const cluster = z
  .strictObject({
    postgres: z
      .string()
      .regex(/^postgres(?:ql)?:\/\//)
      .describe('a URL such as "postgres://sotto:password@10.0.0.5/sotto"'),
    redis: z
      .string()
      .regex(/^(?:rediss?:\/\/|\/)/)
      .describe('a URL such as "redis://:password@10.0.0.6", or the path of a Unix socket'),
    address,
    node: z.string().regex(RELAY_NAME).describe('1 to 32 of a-z, 0-9 and "-"').default(EMBEDDED),
  })
  .optional();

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
