/** Charts by Observable Plot, drawn here so that the page needs no script. Their colours are the style's. */
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { type Chart, estimateOf, hasInterval, type Series } from './table.ts';
import { html, Markup, valueText } from './text.ts';

/** In pixels. A group of bars has its label above it, so that long names fit a narrow screen. */
const BAR = 15;
const LABEL = 22;
const GAP = 8;
const MARGIN = { marginTop: 4, marginRight: 48, marginBottom: 42, marginLeft: 12 };
const HALO = { stroke: 'var(--surface)', strokeWidth: 4 };

/** Those that have a figure, each with its colour. */
export function seriesOf({ series }: Chart): (Series & { colour: string })[] {
  const own = series.filter(({ foreign }) => !foreign);
  return series
    .map((one) => ({ ...one, colour: `var(--series-${own.indexOf(one) + 1})` }))
    .filter(({ values }) => values.some(estimateOf));
}

const pointsOf = (chart: Chart) =>
  seriesOf(chart).flatMap(({ values, colour }, place) =>
    values.flatMap((cell, index) => {
      const estimate = estimateOf(cell);
      return estimate ? { ...estimate, colour, place, index } : [];
    }),
  );

type Point = ReturnType<typeof pointsOf>[number];

function bars(chart: Chart & { kind: 'bars' }): Plot.PlotOptions {
  const points = pointsOf(chart);
  const group = LABEL + seriesOf(chart).length * BAR + GAP;
  const depth = chart.labels.length * group;
  const y = ({ index, place }: Point) => index * group + LABEL + (place + 0.5) * BAR;
  // A short run's interval can dwarf every bar, so whiskers end with the axis.
  const reach = 1.25 * Math.max(...points.map(({ value }) => Math.abs(value)));
  const floor = points.some(({ value }) => value < 0) ? -reach : 0;
  const low = (point: Point) => Math.max(floor, hasInterval(point) ? point.low : point.value);
  const high = (point: Point) => Math.min(reach, hasInterval(point) ? point.high : point.value);
  return {
    ...MARGIN,
    height: depth + MARGIN.marginTop + MARGIN.marginBottom,
    x: { label: chart.axis, labelAnchor: 'center', labelArrow: false, grid: true, ticks: 5, zero: true },
    y: { axis: null, domain: [depth, 0] },
    marks: [
      Plot.rect(points, {
        x1: 0,
        x2: 'value',
        y1: (point) => y(point) + BAR / 2 - 1,
        y2: (point) => y(point) - BAR / 2 + 1,
        fill: 'colour',
        rx: 2,
      }),
      Plot.ruleX(chart.rule ? [chart.rule] : [], { strokeDasharray: '3 3', strokeOpacity: 0.6 }),
      Plot.ruleY(points.filter(hasInterval), { y, x1: low, x2: high, strokeWidth: 1.5 }),
      Plot.text(points, {
        x: (point) => Math.max(0, high(point)),
        y,
        text: valueText,
        textAnchor: 'start',
        dx: 5,
        fill: 'currentColor',
        ...HALO,
      }),
      Plot.text(chart.labels, {
        y: (_, index) => index * group + LABEL / 2,
        frameAnchor: 'left',
        fontSize: 13,
        fill: 'currentColor',
        ...HALO,
      }),
    ],
  };
}

function lines(chart: Chart & { kind: 'lines' }): Plot.PlotOptions {
  const points = pointsOf(chart);
  const along = { x: ({ index }: Point) => chart.labels[index], stroke: 'colour' };
  return {
    ...MARGIN,
    marginTop: 30,
    marginLeft: 48,
    marginRight: 20,
    height: 320,
    x: { label: chart.across, labelAnchor: 'center', labelArrow: false, ticks: chart.labels, inset: 10 },
    y: { label: chart.axis, labelArrow: false, grid: true, zero: true, nice: true },
    marks: [
      Plot.lineY(points, { ...along, y: 'value', z: 'place', strokeWidth: 2 }),
      Plot.ruleX(points.filter(hasInterval), { ...along, y1: 'low', y2: 'high' }),
      Plot.dot(points, { ...along, y: 'value', fill: 'colour', r: 2.5 }),
    ],
  };
}

export function draw(chart: Chart, width: number): Markup {
  const svg = Plot.plot({
    ...(chart.kind === 'bars' ? bars(chart) : lines(chart)),
    width,
    document: parseHTML('<html></html>').document,
    color: { type: 'identity' },
    style: { fontSize: '12px' },
  });
  return new Markup(svg.outerHTML);
}

export function legendOf(chart: Chart): Markup | false {
  const keys = seriesOf(chart).map(
    ({ name, colour }) => html`<li><i style="background: ${colour}"></i>${name}</li>`,
  );
  return keys.length > 1 && html`<ul class="legend">${keys}</ul>`;
}
