import { type ClientResult, type InviteRow, nameOf, SPEEDS, type Step } from '../../client/result.ts';
import type { Summary } from '../../statistics.ts';
import { INVITE_MS, MOBILE_MS } from '../papers.ts';
import { distribution, type Exhibit, fact, figure, label, meanOf, type Section, table } from '../table.ts';
import { number, valueText } from '../text.ts';
import { firstLoadExhibit } from './first-load.ts';
import { byMode, describeMode, MODE_ORDER } from './modes.ts';

const STEPS: Record<Step, string> = {
  connect: 'Connecting',
  register: 'Registering',
  firstAudio: 'INVITE to first audio',
};
const SPEED_NAMES = { full: 'Full speed', throttled: 'Throttled' };

function invites({ invites: all, throttle }: ClientResult): Exhibit {
  const groups = SPEEDS.map((speed) => ({ speed, rows: byMode(all.filter((row) => row.speed === speed)) }));
  return {
    title: 'Preparing an INVITE',
    text:
      `PrivaSIP's table 1. The throttle is set to ${throttle.asked} and acts on the page's main thread only: here it ` +
      `slowed a script ${valueText(throttle.script)} times, and one long WebCrypto operation ` +
      `${valueText(throttle.webCrypto)} times. A slow phone is slow in every thread, so the throttled figures ` +
      'understate whatever runs elsewhere.',
    chart: {
      kind: 'bars',
      axis: 'Mean time (ms)',
      labels: MODE_ORDER.map(describeMode),
      series: groups.map(({ speed, rows }) => ({
        name: SPEED_NAMES[speed],
        values: rows.map((row) => meanOf(row.delayMs)),
      })),
    },
    table: table(
      'client-invite',
      groups.flatMap(({ rows }) => rows),
      [
        label('CPU', (row) => SPEED_NAMES[row.speed]),
        label('Mode', (row) => row.mode),
        ...distribution((row: InviteRow) => row.delayMs),
        figure('Against plain', (row) => row.ratio),
        fact('In the paper', ({ mode, speed }) => INVITE_MS[mode][speed] / INVITE_MS.plain[speed]),
      ],
    ),
  };
}

interface Timing {
  name: string;
  ms: Summary;
}

function timingsOf({ setup, handshakeMs, answerToSoundMs, entry, waits = [] }: ClientResult): Timing[] {
  return [
    { name: 'TLS handshake', ms: handshakeMs },
    ...setup.flatMap(({ step, withoutTlsMs, withTlsMs }) => [
      { name: `${STEPS[step]}, without TLS`, ms: withoutTlsMs },
      { name: `${STEPS[step]}, with TLS`, ms: withTlsMs },
    ]),
    ...(answerToSoundMs && waits.length === 0
      ? [{ name: 'Answer to sound, at full speed', ms: answerToSoundMs }]
      : []),
    ...(entry
      ? [
          { name: 'Call to sound, directly', ms: entry.directMs },
          { name: 'Call to sound, through an entry', ms: entry.entryMs },
        ]
      : []),
    ...waits.flatMap((row) => [
      { name: nameOf(row), ms: row.ms },
      ...(row.baseline ? [{ name: `${nameOf(row)}: the baseline`, ms: row.baseline.ms }] : []),
    ]),
  ];
}

export const clientSection = (result: ClientResult): Section => ({
  title: 'The client',
  notes: [`Chromium ${result.chromium}.`, ...result.notes],
  exhibits: [
    invites(result),
    {
      title: 'With and without TLS',
      text:
        "The mobile VoIP paper's experiment, on the throttled client. Chromium does TLS in its network process, " +
        `which the throttle does not reach. The paper's handshake took ${number(MOBILE_MS.handshake)} ms.`,
      chart: {
        kind: 'bars',
        axis: 'Mean time (ms)',
        labels: result.setup.map(({ step }) => STEPS[step]),
        series: [
          { name: 'With TLS', values: result.setup.map((row) => meanOf(row.withTlsMs)) },
          { name: 'Without TLS', values: result.setup.map((row) => meanOf(row.withoutTlsMs)) },
        ],
      },
      table: table('client-tls', result.setup, [
        label('Step', (row) => STEPS[row.step]),
        figure('With TLS against without', (row) => row.ratio),
        fact('In the paper', ({ step }) =>
          step === 'firstAudio' ? MOBILE_MS.withTls / MOBILE_MS.withoutTls : null,
        ),
      ]),
    },
    {
      title: 'From start to sound',
      text:
        '"Answer to sound" ends when each side has heard the other: relays, DTLS and the key exchange lie between. ' +
        '"Call to sound" begins at the button, at full speed, and both parties take the same way.',
      table: table('client-setup', timingsOf(result), [
        label('Step', (row) => row.name),
        ...distribution((row: Timing) => row.ms),
      ]),
    },
    ...(result.firstLoad ? [firstLoadExhibit(result.firstLoad)] : []),
  ],
});
