import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { expect, test } from 'vitest';
import { certificatesIn } from './pem.ts';

const [a, b] = rootCertificates.map((pem) => pem.trim());
const fingerprint = ({ fingerprint256 }) => fingerprint256;

test.each([
  ['comments', `# First\n${a}\n\nsubject=Second\n${b}\n`],
  ['CRLF', `${a}\n${b}\n`.replaceAll('\n', '\r\n')],
  ['lone CRs', `${a}\n${b}\n`.replaceAll('\n', '\r')],
  ['no line break between the two', a + b],
  ['an empty line after each', `${a}\n${b}`.replaceAll('\n', '\n\n')],
  ['no-break spaces', `${a}\n${b.replace(/^/gm, '\u00a0')}`],
  ['indentation', `${a}\n${b.replace(/^/gm, '  ')}`],
])('a bundle with %s gives both certificates', (_, text) => {
  expect(certificatesIn(text).map(fingerprint)).toEqual(
    [a, b].map((pem) => fingerprint(new X509Certificate(pem))),
  );
});

test.each([
  ['no certificate', ''],
  ['a last one that is cut short', `${a}\n${b.slice(0, 200)}`],
  ['a first one that is cut short', `${a.slice(0, 200)}\n${b}`],
  ['a dash missing from a first line', `${a}\n${b.slice(1)}`],
  ['a line missing', `${a}\n${b.split('\n').toSpliced(2, 1).join('\n')}`],
])('a bundle with %s is refused', (_, text) => {
  expect(() => certificatesIn(text)).toThrow();
});
