import { Markup } from './text.ts';

/** The client's colours, light and dark. Series 0 is for somebody else's figures. */
const COLOURS = {
  ground: ['#f4f1ea', '#101615'],
  surface: ['#fffdf9', '#19211f'],
  line: ['#dcd7ca', '#2b3734'],
  ink: ['#1b2624', '#ebe9e1'],
  muted: ['#56625e', '#9faca7'],
  accent: ['#17594d', '#8fd4bf'],
  'accent-soft': ['#dfece5', '#1a332d'],
  warning: ['#7d4e00', '#ecc178'],
  'warning-soft': ['#f8ebcf', '#33290f'],
  'series-0': ['#b3b1a7', '#66716d'],
  'series-1': ['#2f9480', '#3a9f88'],
  'series-2': ['#e0a23c', '#c08a2e'],
  'series-3': ['#5b8fd0', '#5b8fd0'],
  'series-4': ['#c8604f', '#d0705f'],
  'series-5': ['#8f6bb8', '#a585cc'],
};

const scheme = (index: number) =>
  Object.entries(COLOURS)
    .map(([name, values]) => `--${name}: ${values[index]};`)
    .join(' ');

export const PALETTE = new Markup(
  `:root { ${scheme(0)} } @media (prefers-color-scheme: dark) { :root { ${scheme(1)} } }`,
);

export const STYLE = new Markup(`
:root { color-scheme: light dark; }
* { box-sizing: border-box; margin: 0; }
body { max-width: 62rem; margin: auto; padding: 3rem 1rem; background: var(--ground); color: var(--ink);
  font: 1rem / 1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1, h2, .tile b { font-family: "Iowan Old Style", Charter, "Bitstream Charter", Cambria, ui-serif, serif;
  font-weight: 600; line-height: 1.15; }
h1 { font-size: clamp(2rem, 6vw, 2.9rem); margin-bottom: .5rem; }
h2 { font-size: 1.7rem; margin: 3rem 0 1rem; }
h3 { font-size: 1.1rem; }
p, .notes li { max-width: 46rem; }
header p, .card > p, .tile, .notes, small, th, dt { color: var(--muted); }
a, summary { color: var(--accent); }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; margin-top: 1.5rem; }
.card, .tile { background: var(--surface); border: 1px solid var(--line); border-radius: .75rem;
  padding: clamp(.9rem, 2.5vw, 1.4rem); }
.card { margin-bottom: 1rem; }
.card > * + * { margin-top: .75rem; }
.card > h3 + p { margin-top: .15rem; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(16rem, 100%), 1fr)); gap: 1rem;
  margin-top: 1.5rem; }
.tile b { display: block; color: var(--ink); font-size: 2.1rem; }
.notice { margin-top: 1.5rem; padding: .9rem 1rem .9rem 2rem; border-radius: .75rem;
  background: var(--warning-soft); color: var(--warning); }
.notes { padding-left: 1.2rem; font-size: .92rem; }
.notes li { margin-top: .4rem; }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem; padding: 0 0 .4rem 12px; list-style: none;
  font-size: .85rem; }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .4rem; border-radius: 2px; }
.narrow { display: none; }
@media (max-width: 44rem) { .wide { display: none; } .narrow { display: block; } }
summary { cursor: pointer; font-size: .92rem; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem .5rem; border-bottom: 1px solid var(--line); text-align: right; vertical-align: baseline; }
th { font-weight: 500; vertical-align: bottom; }
td { white-space: nowrap; }
tbody tr:last-child td { border: 0; }
.text { text-align: left; }
td.long { min-width: 12rem; white-space: normal; }
.was { display: block; }
.was.clear { color: var(--warning); font-weight: 600; }
.met, .missed, .inconclusive { padding: .1rem .55rem; border-radius: 1rem; font-weight: 600; }
.met { background: var(--accent-soft); color: var(--accent); }
.missed { background: var(--warning-soft); color: var(--warning); }
dl { display: grid; grid-template-columns: auto 1fr; gap: .25rem 1.5rem; }
`);
