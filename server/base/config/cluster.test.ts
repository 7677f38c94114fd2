import { expect, test } from 'vitest';
import { configText, portsFrom } from './config.ts';
import { parseConfig } from './load.ts';

const NODE = {
  SOTTO_CLUSTER_POSTGRES: 'postgres://sotto:hunter2@10.0.0.5/sotto',
  SOTTO_CLUSTER_REDIS: 'rediss://:hunter2@10.0.0.5',
  SOTTO_CLUSTER_ADDRESS: '10.0.0.11',
  SOTTO_PUBLIC_HOST: 'minitrue.org',
  SOTTO_PUBLIC_BIND: '10.0.0.11',
  SOTTO_RELAY_EMBEDDED: 'false',
};
const load = (env) => parseConfig(configText('minitrue.org', portsFrom()), 'sotto.toml', { ...NODE, ...env });

test('the first node keeps the name of the embedded relay', () => {
  expect(load({}).cluster).toMatchObject({ node: 'home', address: '10.0.0.11' });
});

test.each([
  [{ SOTTO_CLUSTER_POSTGRES: 'mysql://sotto:hunter2@db' }, /^Correct SOTTO_CLUSTER_POSTGRES(?!.*hunter2)/],
  [{ SOTTO_CLUSTER_REDIS: '' }, 'cluster.redis'],
  [{ SOTTO_RELAY_EMBEDDED: 'true' }, "this node's own public address"],
  [{ SOTTO_ACME_DIRECTORY: 'https://ca.example/directory' }, 'no [acme] beside [cluster]'],
])('%j is refused', (env, message) => {
  expect(() => load(env)).toThrow(message);
});
