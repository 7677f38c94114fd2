import { expect, test } from 'vitest';
import { MIXES, RATE } from './kinds.ts';
import { FITTED_KINDS, fitModel, predict, predictMix } from './model.ts';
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

const waking = { ms: 1.25, rate: RATE };

test('fitting recovers every term from the kinds that are measured', () => {
  const fitted = fitModel((of) => {
    if ('shares' in of) return predictMix({ ...known, waking }, of);
    expect(FITTED_KINDS).toContainEqual(of);
    return predict(known, of);
  }, memory);
  expect(fitted).toEqual({ ...known, waking: { ...waking, ms: expect.closeTo(waking.ms) } });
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

test('a plan takes the fewest cores that stay below the utilisation, although a call costs more on an idle one', () => {
  const at = (perSecond) => plan({ ...known, waking }, { users: 1, callsPerHour: perSecond * 3600 });
  // A call costs 2 ms at 200 a second, 2.5 ms on an idle core, and 1.75 ms on one that is 60% busy.
  expect(at(200).load.calls).toBeCloseTo(0.4);
  expect(at(1).load.calls).toBeCloseTo(0.0025, 4);
  expect([at(342).cores, at(344).cores]).toEqual([1, 2]);
  expect(at(342).load.calls).toBeCloseTo(0.6);
});

test.each([{ users: 0 }, { users: 'many' }, { callsPerHour: -1 }, { mode: 'secret' }])(
  'a plan refuses %j',
  (fault) => {
    expect(() => plan(known, { users: 1, callsPerHour: 1, ...fault })).toThrow(Object.keys(fault)[0]);
  },
);
