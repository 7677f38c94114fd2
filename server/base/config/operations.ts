/** The sections about keys, call records, metrics and logs. */
import { z } from 'zod';
import { address, port } from './values.ts';

export const operations = {
  keys: z.strictObject({ rotate_days: z.int().min(0).max(3650).default(7) }).prefault({}),
  records: z
    .strictObject({
      enabled: z.boolean().default(false),
      retention_days: z.int().min(1).max(3650).default(30),
    })
    .prefault({}),
  metrics: z.strictObject({ port: port.optional(), bind: address.default('127.0.0.1') }).prefault({}),
  log: z.strictObject({ level: z.enum(['info', 'warn', 'error']).optional() }).prefault({}),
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
