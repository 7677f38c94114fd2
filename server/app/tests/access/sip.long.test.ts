/** Every SIP method against every role, outside a dialog and inside someone else's. */
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { LINK_HEADER } from '../../../../shared/links/api.ts';
import { CLAIM_HEADER, createOwner, OWNER_HEADER } from '../../../../shared/sip/dialog-owner.ts';
import { LOOKUP_TYPE, PROVENANCE_HEADER } from '../../../../shared/sip/headers.ts';
import { member } from '../../../home/links/testing/people.ts';
import { startForbiddenService } from '../../../testing/forbidden-service.ts';
import { federate, startHome } from '../../../testing/home.ts';
import { sdp, sealFor, targetFor } from '../../../testing/phone.ts';
import { ROLES, sendersAt } from './testing/senders.ts';

vi.stubEnv('SOTTO_RELAY_EMBEDDED', 'false');
const [home, away] = await Promise.all([
  startHome('minitrue.test'),
  startHome('miniluv.test', `[roaming]\nvisitors = true\n`),
]);
await federate(home, away);
const forbidden = await startForbiddenService(home.ports.http + 10);
const owner = await member(home);
const [alias, julia, winston] = [
  await owner.link(),
  await owner.browser(),
  await home.registered({ transport: 'ws' }),
];
const senders = await sendersAt(home, away, alias, forbidden);
// The visited proxy passes nothing on before it knows its visitor.
await senders.visitor.attempt({ method: 'OPTIONS', uri: `sip:${home.name}` });

afterAll(async () => {
  for (const wire of [julia, ...Object.values(senders)]) wire.close();
  await Promise.all([home.close(), away.close(), forbidden.close()]);
});
const requestsTo = ({ seen }) => seen.filter(({ status }) => !status);
afterEach(() => expect([forbidden.reached, Object.values(senders).flatMap(requestsTo)]).toEqual([[], []]));

const forAll = async (act) =>
  Object.fromEntries(await Promise.all(ROLES.map(async (role) => [role, await act(senders[role], role)])));
const byRole = ({ rest, ...others }) => Object.fromEntries(ROLES.map((role) => [role, others[role] ?? rest]));

/** Winston calls Julia. That her phone rings shows that she is still registered. */
async function ring(headers = {}) {
  const call = await winston.call(julia, { headers });
  return { call, invite: await julia.next((m) => !m.status && m.body === call.request.body) };
}

describe('outside a dialog', () => {
  beforeAll(() => {
    const { calls } = home.domain.config;
    const usual = calls.ring_seconds;
    calls.ring_seconds = 3;
    return () => void Object.assign(calls, { ring_seconds: usual });
  });
  const JULIA = `sip:${julia.user}@${home.name}`;
  const PROVENANCE = {
    guest: 'local',
    user: 'local',
    phone: 'local',
    peer: 'signed',
    ordinary: 'unverified',
  };
  const FORGED = {
    'P-Asserted-Identity': '<sip:forged@a.test>',
    [PROVENANCE_HEADER]: 'forged',
    [LINK_HEADER]: 'forged',
    Replaces: 'forged;to-tag=1;from-tag=1',
    Join: 'forged;to-tag=1;from-tag=1',
    'Referred-By': '<sip:forged@a.test>',
  };
  const admitted = (status, others = {}) => ({
    rest: 403,
    user: status,
    phone: status,
    peer: status,
    ordinary: status,
    ...others,
  });
  const devices = (status) => ({ rest: 403, user: status, phone: status });
  const NOBODY = { rest: 403 };
  const lookup = { body: 'junk', headers: { 'Content-Type': LOOKUP_TYPE } };
  const named = (user, domain = home.name) => ({ from: { user, domain } });
  const sealedAs = async () => named(await sealFor(home, 'ecies', { user: winston.user }));

  // Julia declines, so 603 says that her phone was rung. A lookup that is admitted gets 480, for its body is junk.
  test.for([
    ['INVITE', 'to a user', admitted(603, { guest: 480 })],
    [
      'INVITE',
      'with Replaces, Join and forged identities',
      admitted(603, { guest: 480 }),
      { headers: FORGED },
    ],
    ['INVITE', "to a link's alias", admitted(408, { guest: 603 }), { to: alias }],
    ['INVITE', 'to be passed on to another domain', devices(408), { uri: `sip:nobody@${away.name}` }],
    [
      'INVITE',
      'to a private name',
      devices(502),
      { uri: `sip:a@localhost.localhost:${home.ports.http + 10}` },
    ],
    ['INVITE', 'to an address', { rest: 404, guest: 403 }, { uri: `sip:a@${forbidden.address}` }],
    ['INVITE', "under a user's name", NOBODY, named(winston.user)],
    ['INVITE', "under a user's name, sealed", NOBODY, sealedAs],
    ['INVITE', "under a peer's name", { rest: 403, peer: 603 }, named('obrien', away.name)],
    ['MESSAGE', 'with text', { rest: 415 }, { body: 'hello', headers: { 'Content-Type': 'text/plain' } }],
    ['MESSAGE', 'with a lookup', admitted(480), lookup],
    ['MESSAGE', "under a user's name", NOBODY, { ...lookup, ...named(winston.user) }],
    [
      'MESSAGE',
      'to be passed on to another domain',
      devices(480),
      { ...lookup, uri: `sip:nobody@${away.name}` },
    ],
    ['REGISTER', 'of its own address', devices(200)],
    [
      'REGISTER',
      "of a user's Contact",
      devices(200),
      { headers: { Contact: '<sip:line@handset.invalid;transport=ws>;reg-id=1' } },
    ],
    ['REGISTER', 'of no Contact at all', devices(200), { headers: { Contact: '*', Expires: '0' } }],
    ['REGISTER', "of a user's address", NOBODY, { headers: { To: `<${JULIA}>` } }],
    ['REGISTER', "under a user's name", NOBODY, named(julia.user)],
    ['REGISTER', "under a user's name, sealed", NOBODY, sealedAs],
    ['OPTIONS', '', { rest: 200 }],
    ...['REFER', 'SUBSCRIBE', 'NOTIFY', 'PUBLISH'].map((method) => [method, '', { rest: 405 }]),
    ...['BYE', 'CANCEL', 'INFO', 'PRACK', 'UPDATE'].map((method) => [method, '', { rest: 481 }]),
    ['UNHEARD', '', { rest: 501 }],
  ])('%s %s', async ([method, _, statuses, given = {}]) => {
    const { to = julia.user, ...options } = typeof given === 'function' ? await given() : given;
    const earlier = requestsTo(julia).length;
    const found = await forAll(async (sender, role) => {
      const body = method === 'INVITE' ? sdp() : '';
      const target = role === 'guest' && body ? await targetFor({ home, user: to }, body) : to;
      const attempt = sender.attempt({ method, uri: `sip:${target}@${home.name}`, body, ...options });
      const ended = vi.fn();
      attempt.then(ended, ended);
      const rung = () => body && requestsTo(julia).find((m) => m.body === body);
      await vi.waitUntil(() => ended.mock.lastCall || rung(), { timeout: 10_000, interval: 5 });
      if (rung()) {
        expect(rung().get(PROVENANCE_HEADER)).toBe(PROVENANCE[role]);
        expect(rung().text).not.toMatch(new RegExp(`forged|${forbidden.host}`));
        for (const status of [180, 603]) julia.respond(rung(), status);
      }
      return (await attempt).status;
    });
    expect(found).toEqual(byRole(statuses));

    const { call, invite } = await ring();
    for (const status of [180, 603]) julia.respond(invite, status);
    expect((await call.final()).status).toBe(603);
    const heard = requestsTo(julia)
      .slice(earlier)
      .filter((m) => m.method !== 'ACK');
    expect(heard).toHaveLength(Object.values(found).filter((status) => status === 603).length + 1);
  });
});

/** The headers with which the party who got `opener` would send a request in its dialog. */
function dialogOf(opener) {
  const ends = [
    opener.get('From'),
    opener.get('To').includes(';tag=') ? opener.get('To') : `${opener.get('To')};tag=callee`,
  ];
  const [From, To] = opener.status ? ends : ends.reverse();
  return { From, To, 'Call-ID': opener.callId };
}
const guessed = (headers) => ({ ...headers, To: headers.To.replace(/;tag=.*/, ';tag=guess') });
const URI = `sip:${home.name}`;

test('nobody else answers, cancels or ends a call that rings', async () => {
  const { call, invite } = await ring();
  julia.respond(invite, 180);
  const early = dialogOf(await call.ringing());
  const { cseq } = winston.seen.at(-1);
  const found = await forAll(async (sender) => {
    // All of the INVITE, but not its connection.
    sender.respond(invite, 200, sdp('taken'));
    const cancel = sender.send({
      method: 'CANCEL',
      uri: call.request.uri,
      cseq,
      headers: call.request.headers,
    });
    const bye = sender.send({ method: 'BYE', uri: URI, headers: guessed(early) });
    return [(await cancel.final()).status, (await bye.final()).status];
  });
  expect(found).toEqual(byRole({ rest: [481, 481] }));
  julia.respond(invite, 603);
  expect((await call.final()).status).toBe(603);
});

describe.for(['caller', 'callee'])("inside the %s's dialog", (party) => {
  let cseq = 1000;

  async function talking() {
    const owned = async () => ({ [OWNER_HEADER]: (await createOwner()).publicKey });
    const { call, invite } = await ring(await owned());
    julia.respond(invite, 200, sdp('answer'), await owned());
    const answer = await call.final();
    await julia.next((m) => m.method === 'ACK' && m.callId === invite.callId);
    const ends = [
      [winston, answer],
      [julia, invite],
    ];
    const [[own, opener], [other, theirs]] = party === 'caller' ? ends : ends.reverse();
    return { own, opener, other, theirs, offer: party === 'caller' ? call.request.body : sdp('answer') };
  }

  // A guess of a tag always gets 481. The status is for one who knows the Call-ID and both tags, as a proxy would.
  test.for([
    ['INVITE', 403, () => ({ body: sdp() })],
    ['INVITE', 403, ({ offer }) => ({ body: offer })],
    ['INVITE', 403],
    ['OPTIONS', 403],
    [
      'OPTIONS',
      403,
      async ({ opener }) => {
        const { publicKey, claim } = await createOwner();
        return { headers: { [OWNER_HEADER]: publicKey, [CLAIM_HEADER]: await claim(opener.callId) } };
      },
    ],
    ['REFER', 405, () => ({ headers: { 'Refer-To': `<sip:a@${forbidden.address}?Replaces=a>` } })],
    ...['UPDATE', 'INFO', 'MESSAGE', 'NOTIFY', 'PUBLISH'].map((method) => [method, 405]),
    ['SUBSCRIBE', 489],
    ['SUBSCRIBE', 202, () => ({ headers: { Expires: '0' } })],
    ...['PRACK', 'UNHEARD'].map((method) => [method, 501]),
    ['CANCEL', 481],
    ['ACK'],
    ['BYE'],
  ])('%s gets %s, and the call stays with its parties', async ([method, status, prepare]) => {
    const call = await talking();
    const { own, opener, other, theirs } = call;
    const heard = () => [own, other].map((phone) => requestsTo(phone).length);
    const earlier = heard();
    for (const role of ROLES) {
      const { body = '', headers } = (await prepare?.(call)) ?? {};
      const send = (dialog) =>
        senders[role].send({ method, uri: URI, body, cseq: ++cseq, headers: { ...dialog, ...headers } });
      const guess = send(guessed(dialogOf(opener)));
      if (method === 'ACK') send(dialogOf(opener));
      else expect([role, (await guess.final()).status]).toEqual([role, 481]);
      if (status) expect([role, (await send(dialogOf(opener)).final()).status]).toEqual([role, status]);
    }
    expect(heard()).toEqual(earlier);
    await other.inDialog(theirs, 'BYE').final();
    own.respond(await own.next((m) => m.method === 'BYE' && !m.status && m.callId === opener.callId), 200);
  });
});

test('a caller whose connection has closed is not dialled at its Contact or Record-Route', async () => {
  const { ordinary } = senders;
  const attempt = ordinary.attempt({
    method: 'INVITE',
    uri: `sip:${winston.user}@${home.name}`,
    body: sdp(),
  });
  const invite = await winston.receive('INVITE');
  winston.respond(invite, 200, sdp());
  expect((await attempt).status).toBe(200);
  await ordinary.attempt({ method: 'OPTIONS', uri: URI });
  ordinary.close();
  // The first offer may still go to the closed connection.
  for (const offer of [sdp(), sdp()])
    expect((await winston.inDialog(invite, 'INVITE', offer).final()).status).toBe(491);
  await winston.inDialog(invite, 'BYE').final();
  await home.idle();
});
