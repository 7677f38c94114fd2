/** Kinds of value that several keys take. A description completes "expected …" in the message for a mistake. */
import { z } from 'zod';
import { isDomain } from '../../../shared/base/address.ts';

const A_NAME = 'a lower-case domain name, such as "example.org"';

export const port = z.int().min(1).max(65535);
export const domainName = z.string().refine(isDomain, `expected ${A_NAME}`).describe(A_NAME);
export const address = z.union([z.ipv4(), z.ipv6()]).describe('an IP address');
export const network = z
  .union([address, z.cidrv4(), z.cidrv6()])
  .describe('an IP address, or a block such as "192.168.1.0/24"');
export const host = z
  .union([domainName, address])
  .describe('a lower-case domain name or an IP address, without scheme, brackets or port');
export const file = z.string().describe('the path of a file');

/** The name of the relay inside `sotto serve`. In a cluster, each node's has the node's name. */
export const EMBEDDED = 'home';

export const RELAY_NAME = /^[a-z\d][a-z\d-]{0,31}$/;

/** Every relay also forwards for its neighbours, so one with neither role is a middle relay. */
export const ROLES = ['access', 'exit'] as const;

export type Role = (typeof ROLES)[number];
