/**
 * Every key of the configuration. This schema gives each key its environment variable, and the message for a
 * mistake. Its `title` is its row in `docs/configuration.md`. The comments of `sotto.toml` are in `text.ts`.
 */
import { z } from 'zod';
import { isUser } from '../../../shared/base/address.ts';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { checkCluster, cluster } from './cluster.ts';
import { checkHosting, hosting } from './hosting.ts';
import { interop } from './interop.ts';
import { operations } from './operations.ts';
import { ports } from './ports.ts';
import { address, domainName, network, port, ROLES } from './values.ts';

const A_USER = 'a user name in lower case, without the domain';
const megabytes = z.int().min(1).max(1_000_000);

const sections = z.strictObject({
  version: z
    .literal(1)
    .describe('1, without quotes; a later version needs a later release')
    .meta({ title: 'The version of this file’s format, which is 1.' }),
  domain: domainName.meta({
    title:
      'The part of every address after the @. It cannot change, because passwords and devices depend on it.',
  }),

  ...hosting,

  limits: z
    .strictObject({
      exempt: z.array(address).default([]).meta({
        title:
          'IP addresses that no rate applies to, not even that of password guesses. List a load generator only while it runs.',
      }),
    })
    .prefault({})
    .meta({ title: 'Exceptions to [the limits](limits.md).' }),

  ports,

  cluster,
  ...interop,

  relay: z
    .strictObject({
      embedded: z.boolean().default(true).meta({ title: 'Whether the server runs a relay.' }),
      roles: z
        .array(z.enum(ROLES))
        .default([...ROLES])
        .meta({ title: 'What the relay does. With `[]` it is a middle relay.' }),
      address: address.optional().meta({
        title:
          'The IP address at which others reach the relay. Without it, the address of `public.host` is used.',
      }),
      longest_path: z
        .int()
        .min(2)
        .max(7)
        .default(4)
        .meta({ title: 'The most relays on a path from access to exit, anywhere in your network.' }),
      permitted_peers: z
        .array(network)
        .max(128)
        .default([])
        .meta({ title: 'Private addresses or blocks to which your exits may send.' }),
    })
    .prefault({})
    .meta({ title: 'The relay inside the server. [Relays](relays.md) explains the roles.' }),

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
        .default([])
        .meta({
          title:
            'Push services that are not on port 443 of a public host. Any user can make the server post to them.',
        }),
    })
    .prefault({})
    .meta({ title: 'Web Push, which rings a closed tab.' }),

  calls: z
    .strictObject({
      modes: z
        .array(z.enum(MODES))
        .min(1)
        .default(MODES)
        .meta({ title: 'The privacy modes that your users’ devices may use.' }),
      ring_seconds: z.int().min(1).max(170).default(60).meta({ title: 'How long a call rings.' }),
      drain_seconds: z.int().min(0).max(43_200).default(300).meta({
        title: 'How long calls may go on once the server is [told to stop](operating.md#stopping).',
      }),
    })
    .prefault({})
    .meta({ title: 'How calls are made and ended.' }),

  links: z
    .strictObject({
      publisher: z.string().refine(isUser, `expected ${A_USER}`).describe(A_USER).optional().meta({
        title:
          'The one user who may publish a link at the bare domain. They may also take a short name over from another user.',
      }),
    })
    .prefault({})
    .meta({ title: 'See [Short addresses](lines.md#short-addresses).' }),

  messages: z
    .strictObject({
      link_megabytes: megabytes
        .default(1024)
        .meta({ title: 'How much of files and recordings one link may hold.' }),
      total_megabytes: megabytes
        .default(4096)
        .meta({ title: 'How much of them all links together may hold.' }),
    })
    .prefault({})
    .meta({ title: 'See [Storage](messages.md#storage). A megabyte here is 1,048,576 bytes.' }),

  onion: z
    .strictObject({
      host: z
        .string()
        .regex(/^[a-z2-7]{56}\.onion$/)
        .describe('the line in Tor\'s "hostname" file, which ends in ".onion"')
        .meta({ title: 'Your onion address.' }),
      port: port.optional().meta({
        title: 'The port on loopback to which Tor connects. Without it, that is `ports.http` plus 7.',
      }),
    })
    .optional()
    .meta({ title: 'See [An onion service](messages.md#an-onion-service).' }),

  ...operations,
});

export const schema = sections.superRefine(checkHosting).superRefine(checkCluster);

export type Config = z.infer<typeof schema>;
