/**
 * Every key of the configuration. A key that is added here gets its environment variable and the message for a
 * mistake from this schema; its comment goes into `text.ts`, and its row into `docs/configuration.md`.
 */
import { z } from 'zod';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { checkCluster, cluster } from './cluster.ts';
import { checkHosting, hosting } from './hosting.ts';
import { interop } from './interop.ts';
import { operations } from './operations.ts';
import { ports } from './ports.ts';
import { address, domainName, network, ROLES } from './values.ts';

const sections = z.strictObject({
  version: z.literal(1).describe('1, without quotes; a later version needs a later release'),
  domain: domainName,

  ...hosting,

  limits: z.strictObject({ exempt: z.array(address).default([]) }).prefault({}),

  ports,

  cluster,
  ...interop,

  relay: z
    .strictObject({
      embedded: z.boolean().default(true),
      roles: z.array(z.enum(ROLES)).default([...ROLES]),
      address: address.optional(),
      longest_path: z.int().min(2).max(7).default(4),
      permitted_peers: z.array(network).max(128).default([]),
    })
    .prefault({}),

  push: z
    .strictObject({
      permitted_origins: z
        .array(
          z
            .string()
            .refine((text) => /^https?:/.test(text) && URL.canParse(text) && new URL(text).origin === text)
            .describe('an origin without a path, such as "https://push.example.org:8443"'),
        )
        .max(16)
        .default([]),
    })
    .prefault({}),

  calls: z
    .strictObject({
      modes: z.array(z.enum(MODES)).min(1).default(MODES),
      ring_seconds: z.int().min(1).max(170).default(60),
      drain_seconds: z.int().min(0).max(43_200).default(300),
    })
    .prefault({}),

  ...operations,
});

export const schema = sections.superRefine(checkHosting).superRefine(checkCluster);

export type Config = z.infer<typeof schema>;
