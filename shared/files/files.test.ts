import fc from 'fast-check';
import { expect, test } from 'vitest';
import { paddedCount } from './chunks.ts';
import { safeName } from './names.ts';
import { withoutMetadata } from './photos.ts';

const blob = (text) => new Blob([Buffer.from(text, 'latin1')]);
const cleaned = async (text) => {
  const result = await withoutMetadata(blob(text));
  return result && Buffer.from(await result.arrayBuffer()).toString('latin1');
};
const number = (value, bytes, isLittle = false) => {
  const digits = Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
  return (isLittle ? digits.reverse() : digits).toString('latin1');
};

const segment = (marker, body) => `\xff${marker}${number(body.length + 2, 2)}${body}`;
const exif = (tiff) => segment('\xe1', `Exif\0\0${tiff}`);
const SCAN = `${segment('\xda', 'scan')}one\xff\0two\xff\xd0three`;
const [TABLE, COLOURS] = [segment('\xdb', 'table'), segment('\xee', 'Adobe colours')];
const JPEG = [
  '\xff\xd8',
  exif('II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0SECRET place'),
  segment('\xe1', 'http://ns.adobe.com/xap/1.0/\0SECRET author'),
  segment('\xe2', 'ICC_PROFILE\0SECRET'),
  COLOURS,
  `\xff${TABLE}`,
  SCAN,
  segment('\xfe', 'SECRET between the scans'),
  SCAN,
  '\xff\xd9SECRET video',
].join('');

const pngChunk = (type, body) => `${number(body.length, 4)}${type}${body}crc.`;
const png = (...chunks) =>
  `\x89PNG\r\n\x1a\n${pngChunk('IHDR', 'size')}${chunks.join('')}${pngChunk('IEND', '')}`;
const PNG = `${png(pngChunk('tEXt', 'SECRET'), pngChunk('IDAT', 'dots'), pngChunk('eXIf', 'SECRET'))}SECRET`;

const webpChunk = (type, body) => type + number(body.length, 4, true) + body + '\0'.repeat(body.length % 2);
const webp = (flags, ...chunks) =>
  webpChunk('RIFF', `WEBP${webpChunk('VP8X', `${flags}size.....`)}${chunks.join('')}`);
const WEBP = webp(
  '\x1c',
  webpChunk('VP8 ', 'odd'),
  webpChunk('EXIF', 'SECRET.'),
  webpChunk('XMP ', 'SECRET'),
);

test('a photo keeps its picture and its orientation, and nothing else', async () => {
  const turned = exif('MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0');
  expect(await cleaned(JPEG)).toBe(`\xff\xd8${turned}${COLOURS}${TABLE}${SCAN}${SCAN}\xff\xd9`);
  expect(await cleaned(PNG)).toBe(png(pngChunk('IDAT', 'dots')));
  expect(await cleaned(WEBP)).toBe(webp('\x10', webpChunk('VP8 ', 'odd')));
});

test('what is no whole photo is not called clean, and damage never throws or makes it grow', async () => {
  for (const other of ['', '%PDF-1.7', JPEG.slice(0, -20), PNG.slice(0, -20), WEBP.slice(0, -4)])
    expect(await cleaned(other)).toBeUndefined();
  const property = fc.asyncProperty(
    fc.constantFrom(JPEG, PNG, WEBP),
    fc.nat(),
    fc.nat(255),
    async (photo, place, byte) => {
      const at = place % photo.length;
      const damaged = photo.slice(0, at) + String.fromCharCode(byte) + photo.slice(at + 1);
      expect((await cleaned(damaged))?.length ?? 0).toBeLessThanOrEqual(photo.length);
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 500 });
});

test('a padded count holds its bytes, wastes at most a quarter, and has few values', () => {
  const counts = Array.from({ length: 801 }, (_, count) => paddedCount(count * 10, 10));
  for (const [count, padded] of counts.entries())
    expect(padded >= count && padded <= 1.25 * count).toBe(true);
  expect(new Set(counts).size).toBe(36);
});

test.each([
  ['Отчёт 2024 (2).pdf', 'Отчёт 2024 (2).pdf'],
  ['../../.bashrc', '_.._.bashrc'],
  ['invoice\u202efdp.exe', 'invoice_fdp.exe.download'],
  ['page.HTML. ', 'page.HTML.download'],
  ['..', 'file'],
])('%s is saved as %s', (name, safe) => expect(safeName(name)).toBe(safe));
