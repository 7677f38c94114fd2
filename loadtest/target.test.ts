import { expect, test } from 'vitest';
import { originOf } from './target.ts';

test.each([
  ['https://example.org:8443/#invite=x', 'https://example.org:8443'],
  ['http://127.0.0.1:8080/', 'http://127.0.0.1:8080'],
  ['http://[::1]:8080', 'http://[::1]:8080'],
])('%s is a target', (target, origin) => expect(originOf(target)).toBe(origin));

test.each(['', 'example.org', 'sip:example.org', 'http://example.org', 'http://127.0.0.1.example.org'])(
  '"%s" gets no password',
  (target) => expect(() => originOf(target)).toThrow('--target needs an https URL'),
);
