import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { filesIn, fingerprint, publish } from './files.js';

function folderWith(files) {
  const root = fs.mkdtempSync(join(tmpdir(), 'sotto-files-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.writeFileSync(join(root, name), content);
  }
  return root;
}

const contentsOf = (root) =>
  Object.fromEntries(filesIn(root).map((file) => [relative(root, file), fs.readFileSync(file, 'utf8')]));

test('a fingerprint follows edits, renames and removals of inputs, and nothing else', () => {
  const of = (files) => fingerprint(folderWith(files), ['src', 'absent'], /^testing$/);
  const original = of({ 'src/a': '1', 'src/b': '2' });
  expect(of({ 'src/a': '1', 'src/b': '2', 'src/testing/c': '3', other: '4' })).toBe(original);
  expect(of({ 'src/a': '1', 'src/b': '3' })).not.toBe(original);
  expect(of({ 'src/a': '1', 'src/c': '2' })).not.toBe(original);
  expect(of({ 'src/a': '1' })).not.toBe(original);
});

test('publishing leaves the new files only, and a reader with the old one', () => {
  const target = folderWith({ 'kept/a': 'old', 'kept/b': 'old', 'gone/deep/c': 'old' });
  const reader = fs.openSync(join(target, 'kept/a'));
  onTestFinished(() => fs.closeSync(reader));
  const files = { 'kept/a': 'new', 'added/d': 'new' };

  publish(folderWith(files), target);

  expect(contentsOf(target)).toEqual(files);
  expect(fs.readdirSync(target).sort()).toEqual(['added', 'kept']);
  expect(fs.readFileSync(reader, 'utf8')).toBe('old');
});
