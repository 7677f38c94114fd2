/** The `[cluster]` section of the configuration. */
import { z } from 'zod';
import { address } from '../domain/config/values.ts';
import { EMBEDDED, RELAY_NAME } from '../relay/model.ts';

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
