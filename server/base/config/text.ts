/** The file that `sotto init` writes. A section that is off by default stands in it as a comment. */
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { type Hosting, hostingText, line } from './hosting-text.ts';
import { OPERATIONS_TEXT } from './operations.ts';
import type { Ports } from './ports.ts';

export const configText = (
  domain: string,
  ports: Ports,
  hosting: Hosting = {},
): string => `# Sotto reads this file when it starts.
# An environment variable overrides any key: SOTTO_PORTS_HTTPS is https under [ports].
version = 1

# The part of every address after the @. Passwords and devices depend on it, so it cannot change.
domain = "${domain}"

${hostingText(domain, hosting)}

# Addresses that no rate limit applies to, such as that of your load generator.
# [limits]
# exempt = ["192.0.2.7"]

${OPERATIONS_TEXT}
# SIP domains that do not run Sotto. Calls with them are not end-to-end encrypted.
# [ordinary]
# call = ["example.net"]  # those that may be called, found by their SRV records; by default none
# accept = ["*"]  # those that may call; by default any

# Whether people with a device's credentials here may use this server as the way to their own home.
# [roaming]
# visitors = true

[ports]
http = ${ports.http}  # loopback only
https = ${ports.https}  # the client, and SIP over WebSocket
sip = ${ports.sip}  # UDP and TCP
sips = ${ports.sips}  # TLS
turn = ${ports.turn}  # UDP and TCP: from browsers to the relay
turns = ${ports.turns}  # the same over TLS
link = ${ports.link}  # UDP: from other relays
media = { first = ${ports.media.first}, last = ${ports.media.last} }  # UDP: from other exits and desk phones

[relay]
# Whether this server runs a relay itself, and as what. "sotto relay add" adds others.
# embedded = true
# roles = ["access", "exit"]
# The address at which others reach it, if not that of public.host.
${line('address', hosting.relay?.address, '203.0.113.7')}
# Private addresses that exits may send to, such as those of desk phones.
# permitted_peers = ["192.168.1.0/24"]

# Push services that are not on port 443 of a public host, such as one of your own.
# [push]
# permitted_origins = ["https://push.lan:8443"]

# How much of files and recordings guests may leave.
# [messages]
# link_megabytes = 1024
# total_megabytes = 4096

# For guests in Tor Browser. docs/messages.md has the torrc.
# [onion]
# host = "${'x'.repeat(56)}.onion"

[calls]
# The modes that this domain's own devices may use.
# modes = [${MODES.map((mode) => `"${mode}"`).join(', ')}]
# ring_seconds = 60
# How long calls may go on after SIGTERM.
# drain_seconds = 300

# For several machines. "sotto cluster move" then takes the data to PostgreSQL.
# [cluster]
# postgres = "postgres://sotto:password@10.0.0.5/sotto"
# redis = "redis://:password@10.0.0.5"
# address = "10.0.0.11"  # where the other nodes reach this one's ports.sips
# node = "home"  # its name, and its relay's; each node needs its own
`;
