import { sum } from '../../statistics.ts';
import { type CostModel, costModel, plan } from '../../tls/plan.ts';
import type { TlsResult, TransportRow } from '../../tls/result.ts';
import { distribution, fact, figure, label, meanOf, type Section, table } from '../table.ts';

const SIZES = [1000, 10_000, 100_000, 1_000_000];

const costsOf = ({
  call,
  mode,
  registration,
  connection,
  handshake,
  mutual,
  waking,
}: CostModel): [string, number][] => [
  ...Object.entries({
    'A plain call over': call,
    'Added by the mode': mode,
    'A connection over': connection,
    'A TLS handshake,': handshake,
    "A client's certificate,": mutual,
  }).flatMap(([group, costs]) =>
    Object.entries(costs).map(([name, ms]): [string, number] => [`${group} ${name}`, ms]),
  ),
  ['A registration', registration],
  ['Waking an idle server for a call', waking.ms],
];

export const tlsSection = ({ rows, model, mixes, idle, notes }: TlsResult): Section => ({
  title: 'Transports, and what a machine carries',
  notes,
  exhibits: [
    {
      title: 'Cores for your users',
      text:
        'By the model below, for browsers in the default mode that each place one call and reconnect twice in the ' +
        'busiest hour. It covers signalling, not relays, and one server process uses one core. ' +
        '"sotto loadtest plan" answers for other demands.',
      table: table(
        'tls-plan',
        model ? SIZES.map((users) => plan(costModel.parse(model), { users, callsPerHour: users })) : [],
        [
          label('Users online', (row) => row.demand.users),
          figure('Cores kept busy', (row) => sum(Object.values(row.load))),
          fact('Cores to provide', (row) => row.cores),
          figure('Memory (MB)', (row) => row.memoryMegabytes),
        ],
      ),
    },
    {
      title: 'What each transport costs',
      text: 'Plain calls in one domain, by how the phones reach it and whether their connections last.',
      chart: {
        kind: 'bars',
        axis: model ? 'CPU per call (ms)' : 'Mean delay (ms)',
        labels: rows.map((row) => row.name),
        series: [{ name: 'Sotto', values: rows.map((row) => row.cpuMsPerCall ?? meanOf(row.delayMs)) }],
      },
      table: table('tls', rows, [
        label('Transport', (row) => row.name),
        figure('CPU per call (ms)', (row) => row.cpuMsPerCall),
        figure('CPU against UDP', (row) => row.cpuRatio),
        fact('Failed', (row) => row.failed),
        ...distribution((row: TransportRow) => row.delayMs),
      ]),
    },
    {
      title: 'The model, on mixes that it was not fitted to',
      text: "The TLS paper's model is within 15% on average.",
      table: table('tls-mixes', mixes, [
        label('Mix', (row) => row.name),
        figure('Measured CPU per call (ms)', (row) => row.measuredCpuMs),
        fact('Predicted (ms)', (row) => row.predictedCpuMs),
        figure('Error (%)', (row) => row.errorPercent),
      ]),
    },
    {
      title: "The model's costs",
      text: "The server's CPU time for each event, fitted to the rounds above.",
      table: table('tls-model', model ? costsOf(costModel.parse(model)) : [], [
        label('Event', ([name]) => name),
        figure('CPU (ms)', ([, ms]) => ms),
      ]),
    },
    {
      title: 'Idle clients',
      text: 'Registered over WSS, and doing nothing.',
      table: table('tls-idle', idle ? [idle] : [], [
        label('Clients', (row) => row.clients),
        figure('Memory each (kB)', (row) => row.kilobytesEach),
      ]),
    },
  ],
});
