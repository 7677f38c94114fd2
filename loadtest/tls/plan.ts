/** `sotto loadtest plan`: what a number of users and calls asks of the machine that a model was measured on. */
import { z } from 'zod';
import { DEFAULT_MODE, MODES } from '../../shared/sealed-id/modes.ts';
import { sum } from '../statistics.ts';

/** Delays climb steeply as a core fills, and calls do not arrive evenly. */
const UTILISATION = 0.6;
/** How often a client renews its registration. */
const REGISTRATION_SECONDS = 600;

const TRANSPORTS = ['udp', 'tcp', 'tls', 'wss'] as const;
const CERTIFICATES = ['rsa', 'ecdsa'] as const;

/** Reads a model back from a report. Costs are in milliseconds of the server's CPU. */
export const costModel = z.object({
  version: z.literal(1),
  /** A whole plain call between two phones of the domain, on lasting connections. */
  call: z.record(z.enum(TRANSPORTS), z.number()),
  /** What a mode adds to that. */
  mode: z.record(z.enum(MODES), z.number()),
  registration: z.number(),
  /** Accepting and closing a connection, without any TLS handshake. */
  connection: z.record(z.enum(TRANSPORTS), z.number()),
  handshake: z.record(z.enum([...CERTIFICATES, 'resumed']), z.number()),
  /** What checking a client's certificate adds to a full handshake. */
  mutual: z.record(z.enum(CERTIFICATES), z.number()),
  /** What a call pays for finding the server idle, and the calls a second at which all other costs hold. */
  waking: z.object({ ms: z.number(), rate: z.number() }).default({ ms: 0, rate: 0 }),
  memory: z.object({ baseMegabytes: z.number(), kilobytesPerClient: z.number() }),
});
export type CostModel = z.infer<typeof costModel>;

/**
 * What the costs are multiplied by at so many calls a second on one core. A call costs `work + waking × (1 − busy)`,
 * and the core is busy for `rate × cost` of the time. So the cost is `(work + waking) / (1 + waking × rate)`.
 */
export const factorAt = ({ waking }: CostModel, rate: number): number =>
  (1000 + waking.ms * waking.rate) / (1000 + waking.ms * rate);

/** The busiest hour. Numbers may come as text, as from a command line. */
export const demand = z.object({
  /** Registered at the same time. */
  users: z.coerce.number().int().min(1).max(1e8),
  callsPerHour: z.coerce.number().min(0).max(1e10),
  mode: z.enum(MODES).default(DEFAULT_MODE),
  transport: z.enum(TRANSPORTS).default('wss'),
  certificate: z.enum(CERTIFICATES).default('rsa'),
  /** New connections for each user, each with a full handshake and a registration. */
  reconnectsPerHour: z.coerce.number().min(0).max(3600).default(2),
});
export type Demand = z.input<typeof demand>;

export interface Plan {
  demand: z.infer<typeof demand>;
  /** Cores kept busy, by cause. */
  load: { calls: number; registrations: number; connections: number };
  /** Enough that none is busier than `utilisation`. One server process does its SIP on one core. */
  cores: number;
  utilisation: number;
  memoryMegabytes: number;
}

/** Throws a `ZodError` that names the field, if the demand is out of range. */
export function plan(model: CostModel, asked: Demand): Plan {
  const parsed = demand.parse(asked);
  const { users, callsPerHour, mode, transport, certificate, reconnectsPerHour } = parsed;
  const reconnects = users * reconnectsPerHour;
  const handshake = transport === 'tls' || transport === 'wss' ? model.handshake[certificate] : 0;
  const callMs = model.call[transport] + model.mode[mode];
  const msPerHour = [
    callsPerHour * callMs,
    ((users * 3600) / REGISTRATION_SECONDS + reconnects) * model.registration,
    reconnects * (model.connection[transport] + handshake),
  ];
  // All the work, as so many calls a second.
  const rate = sum(msPerHour) / callMs / 3600;
  const msAtUtilisation = callMs * factorAt(model, 0) - UTILISATION * model.waking.ms;
  const cores = Math.max(1, Math.ceil((rate * msAtUtilisation) / 1000 / UTILISATION));
  const [calls = 0, registrations = 0, connections = 0] = msPerHour.map(
    (ms) => (ms * factorAt(model, rate / cores)) / 3_600_000,
  );
  const load = { calls, registrations, connections };
  const { baseMegabytes, kilobytesPerClient } = model.memory;
  const memoryMegabytes = Math.ceil(cores * baseMegabytes + (users * kilobytesPerClient) / 1000);
  return { demand: parsed, load, cores, utilisation: UTILISATION, memoryMegabytes };
}
