import { expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { request } from '../testing/messages.ts';
import { Simulation } from '../testing/simulation.ts';

const BOB = '<sip:bob@x.invalid>';
const GRANTED = { Contact: `${BOB};expires=60` };

function client(transport = 'wss') {
  const sim = new Simulation();
  const flow = sim.flow(transport, 4000);
  const register = (answer = GRANTED, headers = { Contact: BOB }, status = 200, on = flow) => {
    on.receive(request('REGISTER', headers));
    sim.app.respond(sim.app.take()[0], status, answer);
    on.take();
  };
  /** The method that the client sees, or else the status that the application does. */
  const reach = (user = 'bob', hop = `sip:192.0.2.1:4000;transport=${transport};ob`) => {
    sim.app.request('OPTIONS', hop, {}, `sip:${user}@x.invalid;transport=ws`);
    sim.advance(50);
    expect(sim.dialled).toEqual([]);
    return flow.kinds()[0] ?? sim.app.kinds().at(-1);
  };
  return { sim, flow, register, reach };
}

test.each(['tcp', 'tls', 'ws', 'wss'])(
  'a %s connection is used only for a user registered on it',
  (transport) => {
    const { sim, register, reach } = client(transport);
    register(GRANTED, { Contact: BOB }, 200, sim.flow(transport));
    expect(reach()).toBe(410);
    register();
    expect([reach(), reach('eve')]).toEqual(['OPTIONS', 410]);
  },
);

test('UDP needs neither a registration nor dial', () => {
  expect(client('udp').reach()).toBe('OPTIONS');
});

test('a Contact never leads to a connection', () => {
  const { register, reach } = client();
  register();
  expect(reach('bob', '')).toBe(410);
});

test.each([
  ['an Expires header alone', { Expires: 60 }, 200, 'OPTIONS'],
  ['a challenge', GRANTED, 401, 410],
  ['no expiry', {}, 200, 410],
  ["only another device's binding", { Contact: '<sip:desk@y.invalid>', Expires: 60 }, 200, 410],
])('after an answer with %s', (_name, answer, status, outcome) => {
  const { register, reach } = client();
  register(answer, { Contact: BOB }, status);
  expect(reach()).toBe(outcome);
});

test.each([
  ['expiry', ({ sim }) => sim.advance(60_000)],
  ['expires=0', ({ register }) => register(GRANTED, { Contact: `${BOB};expires=0` })],
  ['Contact: *', ({ register }) => register({}, { Contact: '*', Expires: 0 })],
  ['a new connection from the same port', ({ sim, flow }) => [flow.close(), sim.flow('wss', 4000)]],
  [
    'too many later ones',
    ({ register }) => {
      for (let n = 0; n < EDGE_LIMITS.registrationsPerConnection; n++)
        register({ Expires: 60 }, { Contact: `<sip:${n}@x>` });
    },
  ],
])('a registration ends with %s', (_name, end) => {
  const phone = client();
  phone.register();
  end(phone);
  expect(phone.reach()).toBe(410);
});

test.each([
  ['', {}, 'sip:bob@a.test;ob', 'udp|a.test|5060'],
  ['', {}, 'sips:bob@A.test', 'tls|a.test|5061'],
  ['', { Route: '<sip:r.test;lr;transport=TCP>' }, 'sip:bob@a.test', 'tcp|r.test|5060'],
  ['sip:[2001:db8::1]:7;transport=tls', {}, 'sip:bob@a.test', 'tls|2001:db8::1|7'],
])('next hop %j with %j and %s dials %s', (hop, headers, uri, key) => {
  const sim = new Simulation();
  expect(sim.app.request('OPTIONS', hop, headers, uri).uri).toBe(uri);
  expect(sim.dialled[0].key).toBe(key);
});
