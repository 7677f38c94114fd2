import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../lib/shell.js';
import { GENERATED } from './generated.js';

const read = (path) => readFileSync(path, 'utf8');

test.for(Object.entries(GENERATED))('%s is what `npm run docs` makes', async ([name, paragraphs]) => {
  const path = join(ROOT, 'docs', name);
  const [, before, after] = /^(.*<!-- generated: npm run docs -->).*(<!-- end -->.*)$/s.exec(read(path));
  await expect([before, ...paragraphs().filter(Boolean), after].join('\n\n')).toMatchFileSnapshot(path);
});

const PAGES = [ROOT, join(ROOT, 'docs')].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link in the manual leads to a file, and to a heading in it', () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([link, file, anchor]) => ({
      link: `${page}: ${link}`,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(50);
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ link }) => link)).toEqual([]);
});
