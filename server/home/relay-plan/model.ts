/** A domain's relay network, and the messages about it. `docs/protocol.md` describes them. */

import { createPublicKey, diffieHellman, generateKeyPairSync } from 'node:crypto';
import { z } from 'zod';
import { RELAY_LIMITS } from '../../../shared/base/limits.ts';
import { address, domainName, port, ROLES } from '../../base/config/values.ts';
import { sha256 } from '../../base/hashes.ts';

export const RELAY_ROUTES = {
  /** POST `Join`, from a new relay. */
  join: '/api/v1/relay/join',
  /** POST `Report`, as a relay: its `orders`. */
  sync: '/api/v1/relay/sync',
  /** POST `{proof}`, from a peer: the `Offer` that this domain's operator has made to it. */
  offer: '/api/v1/relay/offer',
} as const;

const relayId = z.string().regex(/^[\da-f]{16}$/);
const endpoint = z.object({ host: address, port });
const range = z.object({ first: port, last: port });
const longestPath = z.int().min(2).max(7);

/** A point of small order gives no shared secret (RFC 7748 section 6.1), and would spoil a whole update. */
export function isUsableKey(x: string): boolean {
  try {
    const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'X25519', x } });
    diffieHellman({ publicKey, privateKey: generateKeyPairSync('x25519').privateKey });
    return publicKey.export({ format: 'jwk' }).x === x;
  } catch {
    return false;
  }
}
const secret = z.base64url().length(43);
const publicKey = secret.refine(isUsableKey);

/** Relays know each other by these, so a name such as "paris" never leaves the home. */
export const idOf = (key: string): string => sha256(key).slice(0, 16);

/** The addon names a relay on the wire by four bytes of its id's hash, and refuses a network with two alike. */
export const tagOf = (id: string): string => sha256(id).slice(0, 8);
export const areAlike = (a: string, b: string): boolean => tagOf(a) === tagOf(b);

/** Where a relay is and what it does, as the home's operator has said. */
const site = z.object({
  address,
  roles: z.array(z.enum(ROLES)),
  ports: z.object({ turn: port, link: port, media: range }),
  /** The name in its certificate, and the port of TURN over TLS. */
  tls: z.object({ name: z.string(), port }).optional(),
  /** Its origin, if it is an entry. It is then the access relay of those who come through it, and of nobody else. */
  entry: z.string().optional(),
});
export type Site = z.infer<typeof site>;

export const join = z.object({ version: z.literal(1), invitation: secret, publicKey, password: secret });
export type Join = z.infer<typeof join>;

/** `reaches` lists the relays to which a path is up. */
export const report = z.object({ version: z.literal(1), reaches: z.array(relayId).max(64) });

/** All that a relay needs to run. */
export const assignment = z.object({
  version: z.literal(1),
  site,
  network: z.object({
    relays: z.array(
      z.object({
        id: relayId,
        publicKey: secret,
        address: endpoint.optional(),
        foreign: z.enum(['lender', 'borrower']).optional(),
      }),
    ),
    links: z.array(z.object({ between: z.tuple([relayId, relayId]), cost: z.int() })),
    longestPath,
  }),
  /** Signs this relay's TURN credentials, and no other's. */
  secret,
  permittedPeers: z.array(z.string()),
});
export type Assignment = z.infer<typeof assignment>;

export const pinnedHome = z.object({ domain: domainName, key: publicKey });

/** The answer to a `Join`. Only an entry is told `home`. */
export const welcome = assignment.extend({ home: pinnedHome.optional() });

/** The answer to a report. `time` is the home's, in seconds: credentials expire by it. */
export const orders = assignment.extend({ time: z.uint32().optional() });

/** One operator's half of a share: an exit that it lends, or the relays through which it reaches the other's. */
export type Terms = { exit: string } | { through: string[] };

const neighbour = z.object({ publicKey, address: endpoint });
/** `borrowers` counts the relays that lead to it from all other domains. */
const lentExit = neighbour.extend({
  media: range,
  borrowers: z
    .int()
    .min(0)
    .max(RELAY_LIMITS.shares * RELAY_LIMITS.through)
    .optional(),
});

/** The same half as the other domain learns it. */
export const offer = z.union([
  z.object({ version: z.literal(1), longestPath, exit: lentExit }),
  z.object({ version: z.literal(1), longestPath, through: z.array(neighbour).max(RELAY_LIMITS.through) }),
]);
export type Offer = z.infer<typeof offer>;

/** A relay that has joined. */
export interface Member extends Site {
  name: string;
  id: string;
  publicKey: string;
  /** From its last report. */
  reaches: string[];
  /** It runs inside a node of a cluster, and that node has stopped reporting. */
  silent?: boolean;
}

export interface Link {
  between: [name: string, name: string];
  cost: number;
}

export interface Share {
  domain: string;
  ours: Terms;
  /** Missing until the other operator agrees. */
  theirs?: Offer | undefined;
}

export interface Plan {
  members: Member[];
  links: Link[];
  shares: Share[];
  longestPath: number;
}
