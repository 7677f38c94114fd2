/** The parts of the manual that are made from the code. */
import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { namesIn, shapeAt } from '../../server/base/config/shape.ts';
import * as limitsModule from '../../shared/base/limits.ts';
import { LAYERS } from '../lib/layers.js';

const limits = { ...limitsModule };

const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const number = (value) => value.toLocaleString('en');

const TIME_UNITS = { days: 86_400_000, h: 3_600_000, min: 60_000, s: 1000, ms: 1 };
const SIZE_UNITS = { MiB: 1024 ** 2, KiB: 1024, MB: 1e6, bytes: 1 };

function inLargestUnit(value, units) {
  const [name, size] = Object.entries(units).find(
    ([name, size]) => value % size === 0 && !(name === 'days' && value === size),
  );
  return `${number(value / size)} ${name}`;
}

function withUnit(name, value) {
  if (name.endsWith('PerSecond')) return `${number(value)} a second`;
  if (name.endsWith('Seconds')) return inLargestUnit(value * 1000, TIME_UNITS);
  if (name.endsWith('Ms')) return inLargestUnit(value, TIME_UNITS);
  if (name.endsWith('Bytes')) return inLargestUnit(value, SIZE_UNITS);
  return name.endsWith('Length') ? `${number(value)} characters` : number(value);
}

function docCommentOf(node) {
  if (!node.jsDoc) throw new Error(`This limit has no doc comment: ${node.getText()}`);
  return node.jsDoc.at(-1).comment.replaceAll('\n', ' ');
}

function limitTables() {
  const text = readFileSync(new URL('../../shared/base/limits.ts', import.meta.url), 'utf8');
  const { statements } = ts.createSourceFile('limits.ts', text, ts.ScriptTarget.Latest, true);
  return statements.flatMap((statement) => {
    const [{ name: group, initializer }] = statement.declarationList.declarations;
    if (!(group.text in limits)) return [];
    const [, heading, introduction] = /^(.+?)\.(?: |$)(.*)/.exec(docCommentOf(statement));
    const rows = initializer.expression.properties.map((row) => [
      docCommentOf(row),
      withUnit(row.name.text, limits[group.text][row.name.text]),
    ]);
    return [`## ${heading}`, introduction, table(['What', 'Limit'], rows)];
  });
}

function settingRow(path) {
  const { title, default: usual, minimum, maximum, maxItems } = shapeAt(path);
  if (!title) throw new Error(`The setting ${path.join('.')} has no title.`);
  const isRequired = shapeAt(path.slice(0, -1)).required?.includes(path.at(-1));
  const asToml = JSON.stringify(usual)?.replace(/"(\w+)":/g, '$1 = ');
  const range = maximum && maximum !== 65_535 ? ` From ${minimum} to ${number(maximum)}.` : '';
  return [
    `\`${path.at(-1)}\``,
    asToml ? `\`${asToml.replaceAll(',', ', ')}\`` : isRequired ? 'required' : 'none',
    title + range + (maxItems ? ` At most ${maxItems}.` : ''),
  ];
}

function settingTables() {
  const head = ['Key', 'Default', 'Meaning'];
  const [sections, keys] = [true, false].map((isSection) =>
    namesIn([]).filter((name) => Boolean(shapeAt([name]).properties) === isSection),
  );
  return [
    '## Outside any section',
    table(
      head,
      keys.map((key) => settingRow([key])),
    ),
    ...sections.flatMap((section) => [
      `## \`[${section}]\``,
      shapeAt([section]).title,
      table(
        head,
        namesIn([section]).map((key) => settingRow([section, key])),
      ),
    ]),
  ];
}

function layerPicture() {
  const stacks = Object.entries(LAYERS).flatMap(([root, layers]) => [
    `  subgraph ${root} ["${root}/"]`,
    ...Object.entries(layers).map(([name, job]) => `    ${root}_${name}["<b>${name}/</b><br>${job}"]`),
    `    ${Object.keys(layers)
      .map((name) => `${root}_${name}`)
      .join(' --> ')}`,
    '  end',
    `  ${root}_base --> shared["<b>shared/</b>"]`,
  ]);
  return [['```mermaid', 'flowchart TB', ...stacks, '```'].join('\n')];
}

/** For each page, the function that gives its generated paragraphs. */
export const GENERATED = {
  'limits.md': limitTables,
  'configuration.md': settingTables,
  'architecture.md': layerPicture,
};
