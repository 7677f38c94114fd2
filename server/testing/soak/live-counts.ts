/** What the homes in this process still hold. Objects are counted on the heap, so no table can hide one. */

import { setTimeout as sleep } from 'node:timers/promises';
import { queryObjects } from 'node:v8';
import Srf from 'drachtio-srf';
import { vi } from 'vitest';
import { Call } from '../../calls/b2bua/call.ts';
import { Leg } from '../../calls/b2bua/leg.ts';
import { LineRinger } from '../../calls/lines/line-ringer.ts';
import * as addon from '../../relay/addon/relay.ts';
import { Timers } from '../../sip/edge/base/timers.ts';
import { TIMER_RESOLUTION_MS } from '../../sip/edge/base/timing.ts';
import { Dialog } from '../../sip/edge/core/dialog.ts';
import { IncomingRequest } from '../../sip/edge/core/incoming.ts';
import { OutgoingRequest } from '../../sip/edge/core/outgoing.ts';
import { ClientTransaction } from '../../sip/edge/transaction/client.ts';
import { ServerTransaction } from '../../sip/edge/transaction/server.ts';
import * as queueing from '../../storage/state/queues.ts';

const { Dialog: SrfDialog, SipRequest, SipResponse } = Srf as unknown as Record<string, typeof Object>;
const OF_APPLICATION = { Call, Leg, LineRinger, SrfDialog, SipRequest, SipResponse };
const OF_EDGE = { Dialog, IncomingRequest, OutgoingRequest, ClientTransaction, ServerTransaction };

const sum = (values) => values.reduce((total, value) => total + value, 0);
const instances = (classes) =>
  Object.fromEntries(Object.keys(classes).map((name) => [name, queryObjects(classes[name])]));

/** In MB, after the collection that a query begins with. */
export function heap() {
  queryObjects(Call);
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}

/** To be made before the homes are. Each member gives counts that are zero when nothing is left. */
export function prepareLiveCounts() {
  const relays = vi.spyOn(addon, 'startRelay');
  const queues = vi.spyOn(queueing, 'createQueues');
  const relayStats = () => relays.mock.results.map(({ value }) => value.stats());
  return {
    granted: () => sum(relayStats().map(({ counters }) => counters.allocationsGranted)),

    calls: (homes) => ({
      calls: sum(homes.map((home) => home.stats().calls)),
      dialogs: sum(homes.map((home) => home.stats().dialogs)),
    }),

    relays: () =>
      Object.fromEntries(
        ['allocations', 'exitSessions', 'outsidePorts', 'connections'].map((name) => [
          name,
          sum(relayStats().map(({ gauges }) => gauges[name])),
        ]),
      ),

    /** A place that was never left would be ahead of a newcomer for 10 s. */
    async queues(lines) {
      const [{ value: first }] = queues.mock.results;
      return { queued: (await Promise.all(lines.map((line) => first.of(line)))).flat().length };
    },

    application: () => instances(OF_APPLICATION),

    async edge(homes) {
      const runs = vi.spyOn(Timers.prototype, 'run');
      while (new Set(runs.mock.contexts).size < homes.length) await sleep(TIMER_RESOLUTION_MS);
      const timers = sum([...new Set(runs.mock.contexts)].map((one) => (one as Timers).size));
      runs.mockRestore();
      const transactions = sum(homes.map((home) => home.stats().transactions));
      // Each connection between the domains has one, for its idleness.
      const edgeTimers = timers - sum(homes.map((home) => home.stats().connections));
      return { transactions, edgeTimers, ...instances(OF_EDGE) };
    },
  };
}
