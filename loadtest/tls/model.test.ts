import { expect, test } from 'vitest';
import { MIXES } from './kinds.ts';
import { FITTED_KINDS, fitModel, predict } from './model.ts';
import { costModel, plan } from './plan.ts';

const memory = { baseMegabytes: 100, kilobytesPerClient: 50 };
const known = costModel.parse({
  version: 1,
  call: { udp: 1, tcp: 1.25, tls: 1.5, wss: 1.75 },
  mode: {
    plain: 0,
    'privasip1-aes': 0.0625,
    'privasip1-ecies': 0.125,
    'privasip2-ecies': 0.25,
    'privasip1-rsa': 1,
    'privasip2-rsa': 2,
  },
  registration: 0.5,
  connection: { udp: 0, tcp: 0.25, tls: 0.25, wss: 1 },
  handshake: { rsa: 2, ecdsa: 1, resumed: 0.75 },
  mutual: { rsa: 0.5, ecdsa: 0.625 },
  memory,
});

test('fitting recovers every term from the kinds that are measured', () => {
  const fitted = fitModel((kind) => {
    expect(FITTED_KINDS).toContainEqual(kind);
    return predict(known, kind);
  }, memory);
  expect(fitted).toEqual(known);
});

test('every mix is whole, and is tested on something that the model was not fitted to', () => {
  for (const { shares } of MIXES) {
    expect(shares.reduce((total, [share]) => total + share, 0)).toBeCloseTo(1);
    expect(FITTED_KINDS).not.toEqual(expect.arrayContaining(shares.map(([, kind]) => kind)));
  }
});

test('a plan adds calls, registrations and connections, and leaves headroom', () => {
  const { load, cores, memoryMegabytes } = plan(known, { users: '360000', callsPerHour: 1_800_000 });
  expect(load).toEqual({ calls: 1, registrations: 0.4, connections: 0.6 });
  expect([cores, memoryMegabytes]).toEqual([4, 18_400]);
});

test.each([{ users: 0 }, { users: 'many' }, { callsPerHour: -1 }, { mode: 'secret' }])(
  'a plan refuses %j',
  (fault) => {
    expect(() => plan(known, { users: 1, callsPerHour: 1, ...fault })).toThrow(Object.keys(fault)[0]);
  },
);
