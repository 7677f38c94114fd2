import { expect, test } from 'vitest';
import { readEndpoint } from './endpoint.ts';

test.each([
  'http://push.example.org/a',
  'https://push.example.org:8443/a',
  'https://name:word@push.example.org/a',
  'ftp://push.example.org/a',
  'https://localhost/a',
  'https://localhost./a',
  'https://push.internal/a',
  'https://127.0.0.1/a',
  'https://0x7f.1/a',
  'https://10.0.0.1/a',
  'https://169.254.0.1/a',
  'https://[::1]/a',
  'https://[::ffff:10.0.0.1]/a',
  'http://10.0.0.9:8081/a',
  'not a URL',
])('%s is refused', (text) => {
  expect(readEndpoint(text, ['http://10.0.0.9:8080'])).toBeUndefined();
});

test('a public service is allowed, and only the operator’s is trusted to be anywhere', () => {
  expect(readEndpoint('https://push.example.org:443/a', [])?.configured).toBe(false);
  expect(readEndpoint('http://10.0.0.9:8080/a', ['http://10.0.0.9:8080'])?.configured).toBe(true);
});
