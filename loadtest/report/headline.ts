/** The report in brief: a few figures for the top of the page, and one chart that stands alone. */
import { DEFAULT_MODE } from '../../shared/sealed-id/modes.ts';
import { draw, seriesOf } from './charts.ts';
import type { Report } from './report.ts';
import { modesChart } from './sections/server.ts';
import { PALETTE } from './style.ts';
import { type Cell, estimateOf, meanOf } from './table.ts';
import { html, valueText } from './text.ts';

const WIDTH = 720;
const PADDING = 24;
const CHART_TOP = 84;
const KEY_WIDTH = 130;

export function highlightsOf({ results }: Report): { figure: string; text: string }[] {
  const { server, client, relay, cost } = results;
  const isDefault = ({ mode }: { mode: string }) => mode === DEFAULT_MODE;
  const invite = client?.invites.find((row) => isDefault(row) && row.speed === 'full');
  const layer = cost?.works.find(({ work }) => work === 'layer');
  const all: [Cell | undefined, string, string][] = [
    [server?.modes.find(isDefault)?.cpuRatio, '×', "a plain call's CPU, to hide both names"],
    [server?.sustained.find(isDefault)?.callsPerSecond, '', 'such calls a second, sustained'],
    [invite && meanOf(invite.delayMs), ' ms', 'for a browser to seal both names'],
    [client?.answerToSoundMs && meanOf(client.answerToSoundMs), ' ms', 'from "Answer" to sound, on loopback'],
    [relay?.cpu[0]?.roles.middle.cpu, ' µs', "of a middle relay's CPU for each packet"],
    [layer && meanOf(layer.ms), ' ms', 'to protect a second of speech'],
  ];
  return all.flatMap(([cell, unit, text]) => {
    const estimate = estimateOf(cell);
    return estimate ? { figure: valueText(estimate) + unit, text } : [];
  });
}

/** An SVG file with what each mode costs a server, if the report has that. */
export function headlineChart({ results }: Report): string | undefined {
  if (!results.server?.modes.length) return undefined;
  const chart = modesChart(results.server.modes);
  const plot = draw(chart, WIDTH - 2 * PADDING);
  const height = CHART_TOP + Number(/ height="(\d+)"/.exec(plot.text)?.[1]) + PADDING / 2;
  const keys = seriesOf(chart).map(
    ({ name, colour }, index) => html`<g transform="translate(${PADDING + 12 + index * KEY_WIDTH} 60)">
<rect width="11" height="11" rx="2" fill="${colour}"/><text x="17" y="10">${name}</text></g>`,
  );
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}"
font-family="system-ui, sans-serif" font-size="13" fill="currentColor" style="color: var(--ink)">
<style>${PALETTE}</style>
<rect width="100%" height="100%" rx="12" fill="var(--surface)"/>
<text x="${PADDING + 12}" y="40" font-size="18" font-weight="600">What hiding names costs the servers</text>
${keys}
<g transform="translate(${PADDING} ${CHART_TOP})">${plot}</g>
</svg>
`.text;
}
