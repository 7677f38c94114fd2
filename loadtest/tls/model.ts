/**
 * The cost model: a call costs the sum of its transport, its mode, its connection and its handshake. That sum falls as
 * the rate rises, because a busy server is woken less often.
 */
import { MODES, type Mode } from '../../shared/sealed-id/modes.ts';
import { mean, sum } from '../statistics.ts';
import { isSecure, type Kind, kind, type Mix, PACES, RATE, REGISTRATION, TRANSPORT_KINDS } from './kinds.ts';
import { type CostModel, factorAt } from './plan.ts';

/** What must be measured to fit a model. */
export const FITTED_KINDS = [
  ...TRANSPORT_KINDS,
  ...MODES.filter((mode) => mode !== 'plain').map((mode) => kind('wss', { mode })),
  REGISTRATION,
];

const HANDSHAKES = {
  rsa: { connections: 'new' },
  ecdsa: { connections: 'new', certificate: 'ecdsa' },
  resumed: { connections: 'resumed' },
} as const;

/** Solves `factorAt` for the two paces. Waking cannot cost more than all of a call that finds the server idle. */
function fitWaking(cpuMsOf: (of: Mix) => number): CostModel['waking'] {
  const [slow, quick] = PACES;
  const busy = (of: Mix) => (cpuMsOf(of) * RATE * of.pace) / 1000;
  const ms = (cpuMsOf(slow) - cpuMsOf(quick)) / (busy(quick) - busy(slow));
  return { ms: Math.max(0, Math.min(ms, cpuMsOf(slow) / (1 - busy(slow)))), rate: RATE };
}

/** Each term is the difference between two kinds that differ in it alone. Noise cannot make one negative. */
export function fitModel(cpuMsOf: (of: Kind | Mix) => number, memory: CostModel['memory']): CostModel {
  const added = (to: Kind, change: Partial<Kind>, explained = 0) =>
    Math.max(0, cpuMsOf({ ...to, ...change }) - cpuMsOf(to) - explained);
  const [udp, tcp, tls, wss] = [kind('udp'), kind('tcp'), kind('tls'), kind('wss')];
  const accept = added(tcp, { connections: 'new' });
  const handshake = {
    rsa: added(tls, HANDSHAKES.rsa, accept),
    ecdsa: added(tls, HANDSHAKES.ecdsa, accept),
    resumed: added(tls, HANDSHAKES.resumed, accept),
  };
  const upgrades = (['rsa', 'ecdsa', 'resumed'] as const).map((how) =>
    added(wss, HANDSHAKES[how], handshake[how]),
  );
  return {
    version: 1,
    call: { udp: cpuMsOf(udp), tcp: cpuMsOf(tcp), tls: cpuMsOf(tls), wss: cpuMsOf(wss) },
    mode: Object.fromEntries(MODES.map((mode) => [mode, added(wss, { mode })])) as Record<Mode, number>,
    registration: cpuMsOf(REGISTRATION),
    connection: { udp: 0, tcp: accept, tls: accept, wss: mean(upgrades) },
    handshake,
    mutual: {
      rsa: added(kind('tls', HANDSHAKES.rsa), { mutual: true }),
      ecdsa: added(kind('tls', HANDSHAKES.ecdsa), { mutual: true }),
    },
    waking: fitWaking(cpuMsOf),
    memory,
  };
}

export function predict(model: CostModel, of: Kind): number {
  const { transport, connections, certificate } = of;
  if (of.registration) return model.registration;
  const call = model.call[transport] + model.mode[of.mode];
  if (connections === 'lasting') return call;
  const connected = call + model.connection[transport];
  if (!isSecure(of)) return connected;
  if (connections === 'resumed') return connected + model.handshake.resumed;
  return connected + model.handshake[certificate] + (of.mutual ? model.mutual[certificate] : 0);
}

export const predictMix = (model: CostModel, { pace, shares }: Mix): number =>
  factorAt(model, RATE * pace) * sum(shares.map(([share, of]) => share * predict(model, of)));
