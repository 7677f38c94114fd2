import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';
import { isDomain } from '../../shared/address.ts';
import { MODES } from '../../shared/modes.ts';
import { OperatorError } from '../errors.ts';
import { ROLES } from '../relay/model.ts';

export const CONFIG_FILE = 'sotto.toml';
export const LOOPBACK = '127.0.0.1';

const port = z.int().min(1).max(65535);
const domainName = z.string().refine(isDomain, 'expected a lower-case domain name');

const address = z.union([z.ipv4(), z.ipv6()]);
const MAX_MEDIA_PORTS = 4096;
const media = z
  .strictObject({ first: port.min(1024), last: port })
  .refine(({ first, last }) => last >= first && last - first < MAX_MEDIA_PORTS, 'expected 1 to 4096 ports');

const ports = z
  .strictObject({
    http: port,
    https: port,
    sip: port,
    sips: port,
    control: port,
    turn: port.optional(),
    turns: port.optional(),
    link: port.optional(),
    media: media.optional(),
  })
  // The relay's ports that a file leaves out follow its port base, if it was made with one.
  .transform((given) => ({ ...portsFrom(given.sips === given.http + 3 ? given.http : undefined), ...given }));

const schema = z.strictObject({
  version: z.literal(1),
  domain: domainName,
  public: z.strictObject({ host: z.union([domainName, z.ipv4(), z.ipv6()]), bind: address }).optional(),
  tls: z
    .strictObject({
      certificate: z.string().optional(),
      key: z.string().optional(),
      key_type: z.enum(['rsa', 'ecdsa']).optional(),
      client_ca: z.string().optional(),
    })
    .refine((tls) => !tls.certificate === !tls.key, 'expected both certificate and key, or neither')
    .refine((tls) => !(tls.key && tls.key_type), 'expected no key_type beside a key of your own')
    .prefault({}),
  limits: z.strictObject({ exempt: z.array(address).default([]) }).prefault({}),
  ports,
  relay: z
    .strictObject({
      embedded: z.boolean().default(true),
      roles: z.array(z.enum(ROLES)).default([...ROLES]),
      address: address.optional(),
      longest_path: z.int().min(2).max(7).default(4),
      permitted_peers: z
        .array(z.union([address, z.cidrv4(), z.cidrv6()]))
        .max(128)
        .default([]),
    })
    .prefault({}),
  calls: z
    .strictObject({
      modes: z.array(z.enum(MODES)).min(1).default(MODES),
      ring_seconds: z.int().min(1).max(170).default(60),
    })
    .prefault({}),
});

export type Config = z.infer<typeof schema>;
export type Ports = ReturnType<typeof portsFrom>;

export function portsFrom(base?: number) {
  if (base === undefined) {
    // TURN's are those of RFC 8656 section 5. `media` is below every system's range for outgoing sockets.
    const relay = { turn: 3478, turns: 5349, link: 3479, media: { first: 16_384, last: 16_639 } };
    return { http: 8080, https: 8443, sip: 5060, sips: 5061, control: 9022, ...relay };
  }
  const relay = {
    turn: base + 4,
    turns: base + 5,
    link: base + 6,
    media: { first: base + 30, last: base + 99 },
  };
  return { http: base, https: base + 1, sip: base + 2, sips: base + 3, control: base + 9, ...relay };
}

/** A host as it stands in a URI. */
export const uriHost = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

/** Where people open the client. */
export const originOf = ({ public: reach, ports }: Config): string =>
  new URL(reach ? `https://${uriHost(reach.host)}:${ports.https}` : `http://localhost:${ports.http}`).origin;

/** The host at which other servers and phones reach this one. */
export const hostOf = (config: Config): string => config.public?.host ?? LOOPBACK;

export const configText = (domain: string, ports: Ports): string => `# Sotto reads this file when it starts.
version = 1

# The part of every address after the @. Passwords and devices depend on it, so it cannot change.
domain = "${domain}"

# Without this section, nothing listens beyond loopback.
# [public]
# host = "${domain}"  # the name or address that others use
# bind = "0.0.0.0"

# Without a certificate of your own, one comes from this domain's own CA, ca.crt.
# [tls]
# certificate = "fullchain.pem"
# key = "privkey.pem"
# key_type = "ecdsa"  # in place of those two: the kind that the own CA issues, by default "rsa"
# client_ca = "phones.pem"  # SIP over TLS then needs a client certificate from one of these CAs

# Addresses that no rate limit applies to, such as that of your load generator.
# [limits]
# exempt = ["192.0.2.7"]

[ports]
http = ${ports.http}  # loopback only
https = ${ports.https}  # the client, and SIP over WebSocket
sip = ${ports.sip}  # UDP and TCP
sips = ${ports.sips}  # TLS
control = ${ports.control}  # loopback only: between the application and its SIP engine
turn = ${ports.turn}  # UDP and TCP: from browsers to the relay
turns = ${ports.turns}  # the same over TLS
link = ${ports.link}  # UDP: from other relays
media = { first = ${ports.media.first}, last = ${ports.media.last} }  # UDP: from other exits and desk phones

[relay]
# Whether this server runs a relay itself, and as what. "sotto relay add" adds others.
# embedded = true
# roles = ["access", "exit"]
# Private addresses that exits may send to, such as those of desk phones.
# permitted_peers = ["192.168.1.0/24"]

[calls]
# The modes that this domain's own devices may use.
# modes = [${MODES.map((mode) => `"${mode}"`).join(', ')}]
# ring_seconds = 60
`;

export async function readConfig(folder: string): Promise<Config> {
  const path = join(folder, CONFIG_FILE);
  try {
    return schema.parse(parse(await readFile(path, 'utf8')));
  } catch (error) {
    if (error instanceof TomlError) {
      throw new OperatorError(`${path} is not valid TOML. Correct line ${error.line}.`);
    }
    if (error instanceof z.ZodError) {
      const faults = error.issues.map((issue) => `${issue.path.join('.') || 'top level'}: ${issue.message}`);
      throw new OperatorError(`Correct ${path}: ${faults.join('; ')}.`);
    }
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') {
      throw new OperatorError(
        `There is no domain in ${folder}. Run "sotto init --domain NAME", or give --data.`,
      );
    }
    throw error;
  }
}
