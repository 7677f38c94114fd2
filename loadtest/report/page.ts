/** `report.html`: one page with no script, which asks for nothing. */
import { draw, legendOf, seriesOf } from './charts.ts';
import { caveatsOf, changesOf, changesTable } from './compare.ts';
import { gridOf } from './grid.ts';
import { highlightsOf } from './headline.ts';
import { goalsOf, type Report, warningsOf } from './report.ts';
import { goalsTable, sectionsOf, tablesOf } from './sections/index.ts';
import { PALETTE, STYLE } from './style.ts';
import type { Exhibit, Table } from './table.ts';
import { html, type Markup, number } from './text.ts';

const WIDTHS = { wide: 900, narrow: 320 };
/** A longer table is folded. */
const OPEN_ROWS = 14;

const when = ({ startedAt }: Report) => `${startedAt.slice(0, 16).replace('T', ' ')} UTC`;
const items = (lines: string[]) => lines.map((line) => html`<li>${line}</li>`);

function tableOf(table: Table, name: string, earlier?: Table[]): Markup {
  const grid = gridOf(table, name, earlier);
  const { length } = table.rows;
  return length > OPEN_ROWS ? html`<details><summary>All ${length} rows</summary>${grid}</details>` : grid;
}

function exhibitOf({ title, text, chart, table }: Exhibit, earlier: Table[]): Markup {
  const drawings =
    chart &&
    seriesOf(chart).length > 0 &&
    html`<div role="img" aria-label="${chart.axis}, as in the table that follows">${legendOf(chart)}
${Object.entries(WIDTHS).map(([name, width]) => html`<div class="${name}">${draw(chart, width)}</div>`)}</div>`;
  return html`<div class="card" id="${table.id}-table"><h3>${title}</h3><p>${text}</p>${drawings}
${tableOf(table, title, earlier)}</div>`;
}

function targetsOf(report: Report, earlier: Table[]): Markup | false {
  const goals = goalsOf(report);
  const met = goals.filter((goal) => goal.met).length;
  return (
    goals.length > 0 &&
    html`<h2 id="targets">${met} of ${goals.length} targets met</h2>
<div class="card">${gridOf(goalsTable(report), 'Targets', earlier)}</div>`
  );
}

function comparisonOf(report: Report, earlier: Report): Markup {
  const changes = changesOf(report, earlier);
  const clear = changes.filter((change) => change.clear);
  return html`<h2>Since ${when(earlier)}</h2><div class="card">
<p>Of ${changes.length} figures that both runs have, ${clear.length} moved beyond both intervals. Intervals show the
noise within a run, not that between runs. ${caveatsOf(report, earlier).join(' ')}</p>
${clear.length > 0 && tableOf(changesTable(clear), 'Changes')}</div>`;
}

function methodOf({ machine, outcomes, target }: Report): Markup {
  const facts = {
    Processor: `${machine.processor}, ${machine.cores} cores`,
    Memory: `${machine.memoryGigabytes} GB`,
    System: `${machine.system}, Node ${machine.node}`,
    'Load before': number(machine.load),
    Servers: target ? "the operator's own" : 'started by the load test, on this machine',
    Durations: outcomes.map(({ part, seconds }) => `${part} ${Math.round(seconds)} s`).join(', '),
  };
  return html`<h2 id="method">Machine and method</h2><div class="card">
<dl>${Object.entries(facts).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
<p>A "±" and a whisker give the 95% confidence interval, by Student's t. A ratio comes from paired rounds of one run,
so whatever slows a whole round cancels out. Percentiles are by nearest rank. A target is met or missed only if
the whole interval lies on one side of it. Otherwise it is inconclusive. The papers used other machines and programs: compare ratios, not times.</p>
<p>Every table is also a CSV file beside this page, and report.json has all the figures.</p></div>`;
}

export function pageOf(report: Report, earlier?: Report): string {
  const old = earlier ? tablesOf(earlier) : [];
  const sections = sectionsOf(report);
  const { processor, cores } = report.machine;
  const notices = [
    ...(report.quick
      ? ['This was a quick run. Its few samples give wide intervals, so many targets are inconclusive.']
      : []),
    ...warningsOf(report),
  ];
  const tiles = highlightsOf(report).map(
    ({ figure, text }) => html`<div class="tile"><b>${figure}</b> ${text}</div>`,
  );
  const bodies = sections.map(
    ({ part, title, exhibits, notes }) => html`<h2 id="${part}">${title}</h2>
${exhibits.map((exhibit) => exhibitOf(exhibit, old))}
<details><summary>How this was measured</summary><ul class="notes">${items(notes)}</ul></details>`,
  );
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Sotto load test, ${when(report)}</title>
<style>${PALETTE}${STYLE}</style>
<header><h1>What privacy costs</h1><p>Sotto's load test, ${when(report)}, on ${cores} cores of ${processor}</p></header>
<main>
${notices.length > 0 && html`<ul class="notice">${items(notices)}</ul>`}
<div class="tiles">${tiles}</div>
<nav>${sections.map(({ part, title }) => html`<a href="#${part}">${title}</a>`)}<a href="#method">Machine and method</a></nav>
${targetsOf(report, old)}
${earlier && comparisonOf(report, earlier)}
${bodies}
${methodOf(report)}
</main>
</html>
`.text;
}
