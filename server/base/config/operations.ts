/** The sections about backups, keys, call records, metrics and logs. */
import { z } from 'zod';
import { address, port } from './values.ts';

export const operations = {
  backup: z
    .strictObject({
      recipient: z
        .string()
        .regex(/^age1[a-z\d]+$/)
        .describe('a public key of age, which begins with "age1"')
        .optional()
        .meta({ title: 'The public key of age to which backups are encrypted. `sotto backup-key` sets it.' }),
    })
    .prefault({})
    .meta({ title: 'See [Backups](operating.md#backups).' }),
  keys: z
    .strictObject({
      rotate_days: z.int().min(0).max(3650).default(7).meta({
        title:
          'How many days pass before the keys that open pseudonyms are replaced. With 0, only `sotto keys rotate` replaces them.',
      }),
    })
    .prefault({})
    .meta({ title: 'See [Key rotation](operating.md#key-rotation). Give every node the same value.' }),
  records: z
    .strictObject({
      enabled: z.boolean().default(false).meta({ title: 'Whether calls leave records.' }),
      retention_days: z.int().min(1).max(3650).default(30).meta({ title: 'How long a record is kept.' }),
    })
    .prefault({})
    .meta({ title: 'See [Call records](operating.md#call-records). Give every node the same values.' }),
  metrics: z
    .strictObject({
      port: port
        .optional()
        .meta({ title: 'The port that Prometheus scrapes. Without it, there are no metrics.' }),
      bind: address.default('127.0.0.1').meta({ title: 'The address of that port.' }),
    })
    .prefault({})
    .meta({ title: 'See [Metrics](operating.md#metrics).' }),
  log: z
    .strictObject({
      level: z
        .enum(['info', 'warn', 'error'])
        .optional()
        .meta({ title: '`info`, `warn` or `error`. Without it, the level is `info`.' }),
    })
    .prefault({})
    .meta({ title: 'See [Logs](operating.md#logs).' }),
};

export const OPERATIONS_TEXT = `# How often the keys that open pseudonyms are replaced. With 0, only "sotto keys rotate" does it.
# [keys]
# rotate_days = 7

# Call records hold pseudonyms, which "sotto reveal" opens. Without them, nothing stored says who called whom.
# [records]
# enabled = true
# retention_days = 30

# Prometheus metrics at /metrics. They need no password, so keep the port from the public.
# [metrics]
# port = 9464
# bind = "127.0.0.1"

# [log]
# level = "info"  # or "warn" or "error"
`;
