import { verdictOf } from '../../scenario.ts';
import { goalsOf, PARTS, type Part, type Report, type Results } from '../report.ts';
import { fact, figure, label, type Section, type Table, table } from '../table.ts';
import { clientSection } from './client.ts';
import { costSection, playoutSection } from './media.ts';
import { relaySection } from './relay.ts';
import { serverSection } from './server.ts';
import { tlsSection } from './tls.ts';

const SECTIONS: { [P in Part]: (result: Results[P]) => Section } = {
  server: serverSection,
  tls: tlsSection,
  client: clientSection,
  relay: relaySection,
  playout: playoutSection,
  cost: costSection,
};

function sectionOf<P extends Part>(part: P, result: Results[P]) {
  const { exhibits, ...rest } = SECTIONS[part](result);
  return { part, ...rest, exhibits: exhibits.filter(({ table }) => table.rows.length > 0) };
}

export const sectionsOf = ({ results }: Report): (Section & { part: Part })[] =>
  PARTS.flatMap((part) => (results[part] ? sectionOf(part, results[part]) : []));

export const goalsTable = (report: Report): Table =>
  table('targets', goalsOf(report), [
    label('Figure', (goal) => goal.name),
    fact('Result', verdictOf),
    figure('Measured', (goal) => goal.measured),
    fact('Unit', (goal) => goal.unit || 'times'),
    fact('Target', (goal) => goal.goal),
    fact('For comparison', (goal) => goal.comparison),
  ]);

export const tablesOf = (report: Report): Table[] =>
  [
    goalsTable(report),
    ...sectionsOf(report).flatMap(({ exhibits }) => exhibits.map(({ table }) => table)),
  ].filter(({ rows }) => rows.length > 0);
