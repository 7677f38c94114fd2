import { afterEach, expect, test, vi } from 'vitest';
import { checkNode, rustObstacle } from './tools.js';

afterEach(() => vi.unstubAllEnvs());

test.each(['20.19.0', '20.100.0', '22.12.0', '24.0.0'])('Node %s will do', (version) => {
  expect(() => checkNode(version)).not.toThrow();
});

test.each(['18.20.0', '20.9.0', '21.7.0', '22.2.0'])('Node %s is refused by name', (version) => {
  expect(() => checkNode(version)).toThrow(version);
});

test('a machine without cargo is told where to get it', () => {
  vi.stubEnv('PATH', '');
  expect(rustObstacle()).toMatch(/cargo is missing.*rustup\.rs/);
});
