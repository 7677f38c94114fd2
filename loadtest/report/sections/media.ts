import type { CostResult } from '../../media/cost.ts';
import type { Work } from '../../media/cost-page-api.ts';
import type { MediaResult } from '../../media/result.ts';
import type { Summary } from '../../statistics.ts';
import { CIPHER_MS, TOOLS, WORK_MS } from '../papers.ts';
import { distribution, fact, figure, label, meanOf, type Section, table } from '../table.ts';

const WORKS: Record<Work, string> = {
  encode: 'Opus, encoding',
  decode: 'Opus, decoding',
  seal: 'SFrame, encrypting',
  open: 'SFrame, decrypting',
  handshake: 'One handshake, both ends',
  layer: 'The whole frame layer, both ends',
};

function describePath({ name, impairments, seconds }: MediaResult['paths'][number]): string {
  const { delayMs, jitterMs, loss, bursts, stalls } = impairments;
  const faults = [
    `${delayMs} ms of delay`,
    jitterMs && `${jitterMs} ms of jitter`,
    loss && `${100 * loss}% loss`,
    bursts && `${bursts.jitterMs} ms of jitter for ${bursts.forMs} ms in every ${bursts.everyMs}`,
    stalls && `a stall of ${stalls.forMs} ms in every ${stalls.everyMs}`,
  ];
  return `The path "${name}" has ${faults.filter(Boolean).join(', ')}. Each trace has ${seconds} s.`;
}

/** An earlier report may have no `calls`. */
export function playoutSection({ chromium, paths, playout, calls = [] }: MediaResult): Section {
  const charted = playout.filter(({ path }) => path !== 'loss');
  const variants = [...new Set(charted.map(({ variant }) => variant))];
  return {
    title: 'Hiding speech: playout',
    notes: [
      `Chromium ${chromium} calls itself through a proxy, which gives every variant the same seeded faults. A ` +
        "frame's delay runs from entering the network to leaving the jitter buffer.",
      ...paths.map(describePath),
    ],
    exhibits: [
      {
        title: 'Delay and concealment on bad paths',
        text: 'Each playout policy, and "bare": a call without the frame layer, which only the load test can make.',
        chart: {
          kind: 'bars',
          axis: '90th-percentile delay (ms)',
          labels: [...new Set(charted.map(({ path }) => `With ${path}`))],
          series: variants.map((name) => ({
            name,
            values: charted.filter(({ variant }) => variant === name).map((row) => row.p90DelayMs),
            foreign: name === 'bare',
          })),
        },
        table: table('media-playout', playout, [
          label('Path', (row) => row.path),
          label('Policy', (row) => row.variant),
          figure('Median delay (ms)', (row) => row.medianDelayMs),
          figure('90% delay (ms)', (row) => row.p90DelayMs),
          figure('Concealed (%)', (row) => row.concealedPercent),
          figure('Dropped (%)', (row) => row.droppedPercent),
          fact('Traces', (row) => row.traces),
        ]),
      },
      {
        title: 'The frame layer in a running call',
        text:
          "CPU is that of the page's process, for one direction. Data is for both, with the headers of IPv4, UDP " +
          'and TURN. "idle" has a worker that does nothing.',
        table: table('media-layer', calls, [
          label('Call', (row) => (row.isBaseline ? `${row.variant}, of the baseline` : row.variant)),
          figure('Share of a core (%)', (row) => row.cpuPercent),
          figure('Above bare (%)', (row) => row.addedCpuPercent),
          figure('Data for a minute (MB)', (row) => row.megabytesPerMinute),
          figure('Longest packet (bytes)', (row) => row.packetBytes),
        ]),
      },
    ],
  };
}

const times = distribution((row: { ms: Summary }) => row.ms);

export const costSection = ({ chromium, works, ciphers, notes }: CostResult): Section => ({
  title: 'Hiding speech: computation',
  notes: [`Chromium ${chromium}.`, ...notes],
  exhibits: [
    {
      title: 'Time for a second of speech',
      text:
        "BoAT's tables 6 to 14. The paper's figures are for its wavelet codec, RC4 with MD5 on 850 bytes, and a " +
        "handshake under Blowfish with no key agreement; those for a receiver repeat the sender's, as its table 14 " +
        `does. Beside its 0.229 ms in all, it gives ${TOOLS}.`,
      chart: {
        kind: 'bars',
        axis: 'Mean time (ms)',
        labels: works.map(({ work }) => WORKS[work]),
        series: [{ name: 'Sotto', values: works.map(({ ms }) => meanOf(ms)) }],
      },
      table: table('media-cost', works, [
        label('Work', (row) => WORKS[row.work]),
        ...times,
        fact('In the paper (ms)', (row) => WORK_MS[row.work]),
      ]),
    },
    {
      title: "Beside the paper's ciphers",
      text:
        "Encrypting a second of speech with Sotto's cipher, with BoAT's, and with two that Speak Freely, PGPfone " +
        "and Nautilus offer. The paper's ratios hold PGPfone's 980 bytes a second against BoAT's 850.",
      table: table('media-ciphers', ciphers, [
        label('Cipher', (row) => row.cipher),
        ...times,
        figure('Against RC4 with MD5', (row) => row.ratio),
        fact('In the paper', ({ cipher }) => (CIPHER_MS[cipher] ?? Number.NaN) / WORK_MS.seal),
      ]),
    },
  ],
});
