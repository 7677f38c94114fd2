import type { ModeCost, QueueRow, ServerResult } from '../../server/result.ts';
import {
  type Chart,
  distribution,
  type Exhibit,
  fact,
  figure,
  label,
  meanOf,
  type Section,
  table,
} from '../table.ts';
import { byMode, describeMode } from './modes.ts';

export function modesChart(costs: ModeCost[]): Chart {
  const rows = byMode(costs).filter(({ mode }) => mode !== 'plain');
  return {
    kind: 'bars',
    axis: 'Times a plain call',
    rule: 1,
    labels: rows.map(({ mode }) => describeMode(mode)),
    series: [
      { name: 'CPU per call', values: rows.map((row) => row.cpuRatio) },
      { name: 'Delay', values: rows.map((row) => row.delayRatio) },
      { name: "The paper's delay", values: rows.map((row) => row.paperDelayRatio), foreign: true },
    ],
  };
}

const modesTable = (id: string, costs: ModeCost[]) =>
  table(id, byMode(costs), [
    label('Mode', (row) => row.mode),
    figure('CPU per call (ms)', (row) => row.cpuMsPerCall),
    figure('CPU against plain', (row) => row.cpuRatio),
    figure('Mean delay (ms)', (row) => row.delayMs),
    figure('Delay against plain', (row) => row.delayRatio),
    fact('In the paper', (row) => row.paperDelayRatio),
  ]);

function queues(rows: QueueRow[]): Exhibit {
  const lengths = [...new Set(rows.map(({ queue }) => queue))];
  const byName = new Map(byMode(rows).map(({ mode }) => [mode, rows.filter((row) => row.mode === mode)]));
  return {
    title: 'Delay as the queue grows',
    text: "From the INVITE to the callee's ring, with a fixed number of calls in flight: PrivaSIP's tables 2 to 7.",
    chart: {
      kind: 'lines',
      axis: 'Mean delay (ms)',
      across: 'Calls in flight',
      labels: lengths,
      series: [...byName].map(([name, own]) => ({
        name,
        values: own.map((row) => meanOf(row.delayMs)),
        foreign: name === 'plain',
      })),
    },
    table: table('server', byMode(rows), [
      label('Mode', (row) => row.mode),
      label('In flight', (row) => row.queue),
      fact('Calls', (row) => row.calls),
      fact('Failed', (row) => row.failed),
      ...distribution((row: QueueRow) => row.delayMs).slice(1),
      figure('CPU per call (ms)', (row) => row.cpuMsPerCall),
    ]),
  };
}

function peers({ comparisons = [], drachtio, sipp }: ServerResult): Exhibit[] {
  const generators = sipp ? Object.entries({ 'The generator': sipp.generator, SIPp: sipp.sipp }) : [];
  return [
    {
      title: 'Beside Kamailio and the baseline',
      text:
        'A bare proxy takes plain calls in one domain over UDP. With the same work, plain calls go over WSS and ' +
        'through two domains, which keep their users in SQLite and hide their topology. The baseline takes private calls.',
      table: table('server-comparisons', comparisons, [
        label('Against', (row) => row.name),
        figure('This build, CPU per call (ms)', (row) => row.ourCpuMsPerCall),
        figure('The other, CPU per call (ms)', (row) => row.theirCpuMsPerCall),
        figure('Ratio', (row) => row.cpuRatio),
      ]),
    },
    {
      title: 'Beside drachtio-server',
      text: 'Authenticated plain calls in one domain over TCP, with the same application on each SIP engine.',
      table: table('server-drachtio', Object.entries(drachtio ?? {}), [
        label('CPU of', ([part]) => (part === 'engine' ? 'The engine alone' : 'Engine and application')),
        figure('The edge, per call (ms)', ([, row]) => row.edgeCpuMsPerCall),
        figure('drachtio-server, per call (ms)', ([, row]) => row.drachtioCpuMsPerCall),
        figure('Ratio', ([, row]) => row.cpuRatio),
      ]),
    },
    {
      title: 'The generator, checked against SIPp',
      text: 'The same plain calls at the same rate should cost the server the same, whoever places them.',
      table: table('server-sipp', generators, [
        label('Placed by', ([name]) => name),
        fact('Calls', ([, row]) => row.calls),
        fact('Failed', ([, row]) => row.failed),
        figure('Mean delay (ms)', ([, row]) => row.meanMs),
        figure('CPU per call (ms)', ([, row]) => row.cpuMsPerCall),
      ]),
    },
  ];
}

export const serverSection = (result: ServerResult): Section => ({
  title: 'Hiding names: the servers',
  notes: result.notes,
  exhibits: [
    {
      title: 'What each mode costs',
      text: "Against plain calls in the same rounds. The paper's ratios are its delays with 1,000 calls queued.",
      chart: modesChart(result.modes),
      table: modesTable('server-modes', result.modes),
    },
    queues(result.rows),
    {
      title: "The paper's worst case",
      text: "With up to six decryptions a call, as the paper's proxies make, where Sotto makes two.",
      chart: modesChart(result.worstCase),
      table: modesTable('server-worst-case', result.worstCase),
    },
    {
      title: 'The highest sustained rate',
      text: 'No call failed at this rate of arrivals, and 99% rang within 250 ms.',
      table: table('server-sustained', byMode(result.sustained), [
        label('Mode', (row) => row.mode),
        figure('Calls a second', (row) => row.callsPerSecond),
      ]),
    },
    {
      title: 'Many accounts',
      text: 'CPU per call should not grow with the number of accounts.',
      table: table('server-accounts', byMode(result.accounts), [
        label('Mode', (row) => row.mode),
        fact('Few', (row) => row.few),
        fact('Many', (row) => row.many),
        figure('CPU, many against few', (row) => row.cpuRatio),
      ]),
    },
    ...peers(result),
  ],
});
