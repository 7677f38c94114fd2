import { type RelayResult, ROLES } from '../../relay/result.ts';
import { fact, figure, label, type Section, table } from '../table.ts';

const NOTES = [
  'Relays and the programs that load them run on this machine and talk over loopback. Variants take turns in ' +
    'interleaved rounds. CPU is user and system time, for each packet that a process passed on.',
  'For CPU, a hundred allocations send 200-byte packets to a peer that sends them back. A round trip is the median of ' +
    'its round, because one wait for the scheduler outweighs the option in a thousand of them.',
];

export const relaySection = ({ cpu, roundTrip, throughput, entry }: RelayResult): Section => ({
  title: 'Hiding places: the relays',
  notes: NOTES,
  exhibits: [
    {
      title: 'CPU for each packet',
      text: "A relay in each of its roles, beside coturn's plain TURN.",
      chart: {
        kind: 'bars',
        axis: 'CPU per packet (µs)',
        labels: cpu.map(({ load }) => `Packets ${load}`),
        series: [
          ...ROLES.map((role) => ({ name: role, values: cpu.map(({ roles }) => roles[role].cpu) })),
          { name: 'coturn', values: cpu.map(({ coturn }) => coturn?.cpu), foreign: true },
        ],
      },
      table: table(
        'relay-cpu',
        cpu.flatMap((row) => [
          ...ROLES.map((role) => ({ ...row, name: role as string, ...row.roles[role] })),
          ...(row.coturn ? [{ ...row, name: 'coturn', ...row.coturn, ofCoturn: null }] : []),
        ]),
        [
          label('Packets', (row) => row.load),
          label('Relay', (row) => row.name),
          fact('Packets a second', (row) => row.packetsPerSecond),
          fact('Delivered (%)', (row) => 100 * row.delivered),
          fact('Round trip of the whole path (ms)', (row) => row.roundTripMs),
          figure('CPU per packet (µs)', (row) => row.cpu),
          figure('Against coturn', (row) => row.ofCoturn),
        ],
      ),
    },
    {
      title: 'Round trip with a sealed route',
      text: 'Section 4.2 of the location paper: ping-pong through two relays, with and without the option.',
      chart: {
        kind: 'bars',
        axis: 'Added round trip (%)',
        labels: roundTrip.map(({ bytes }) => `${bytes} bytes`),
        series: [
          { name: 'Sotto', values: roundTrip.map((row) => row.increasePercent) },
          { name: 'The paper', values: roundTrip.map((row) => row.paperPercent), foreign: true },
        ],
      },
      table: table('relay-round-trip', roundTrip, [
        label('Bytes', (row) => row.bytes),
        figure('Without (µs)', (row) => row.without),
        figure('With (µs)', (row) => row.with),
        figure('Added (%)', (row) => row.increasePercent),
        fact('In the baseline (%)', (row) => row.baselinePercent),
        fact('In the paper (%)', (row) => row.paperPercent),
      ]),
    },
    {
      title: 'Throughput with a sealed route',
      text: "Section 4.3. Sealing and opening are the paper's encryption and decryption options.",
      table: table('relay-throughput', throughput, [
        label('Option', (row) => row.option),
        label('Bytes', (row) => row.bytes),
        figure('Without (Mbit/s)', (row) => row.without),
        figure('With (Mbit/s)', (row) => row.with),
        figure('Lost (%)', (row) => row.dropPercent),
        fact('In the baseline (%)', (row) => row.baselinePercent),
        fact('In the paper (%)', (row) => row.paperPercent),
      ]),
    },
    {
      title: 'An entry with idle clients',
      text: 'Each has TLS to the entry and on to its home, and sends a keep-alive every five seconds. The memory is that of the whole process.',
      table: table('relay-entry', entry ? [entry] : [], [
        label('Clients', (row) => row.clients),
        fact('Without clients (MB)', (row) => row.emptyMegabytes),
        fact('With them (MB)', (row) => row.megabytes),
        fact('Each (kB)', (row) => (1000 * (row.megabytes - row.emptyMegabytes)) / row.clients),
      ]),
    },
  ],
});
