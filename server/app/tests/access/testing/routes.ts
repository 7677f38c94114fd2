/** What each HTTP route must answer each role of `roles.ts`. */

import { SEALED_CHUNK_BYTES } from '../../../../../shared/messages/api.ts';
import { anyPassword } from '../../../../testing/passwords.ts';
import { random, relayKey } from './roles.ts';

const BROWSERS = ['winston', 'thief', 'other', 'owner', 'member', 'invited', 'removed'];
const DEVICES = [...BROWSERS, 'phone', 'visitor'];

const each = (roles, status) => Object.fromEntries(roles.map((role) => [role, status]));
const OPEN = { rest: 200 };
const ADMIN = { rest: 403, admin: 200 };
const browsers = (status, others = {}) => ({ rest: 401, ...each(BROWSERS, status), ...others });
const devices = (status) => ({ rest: 401, ...each(DEVICES, status) });
/** Each changes its own account, if it knows the password. */
const withPassword = (status) => browsers(status, { thief: 403 });

/**
 * `[route, statuses, request]`. A request may have a `path` and a `body`; it `writes` if someone's must change
 * the store. `asGuestOf` names whose rows anyone may add to, and with `echoes` the answer repeats the alias. Every body names Winston as its `user`, whether or not the route asks for one.
 */
export function rowsFor({ winston, line, mail, people, away, forged }, visitPath) {
  const vault = { revision: 2, blob: 'next', keys: { sealing: random(), signing: random() } };
  const proven = ({ secret }) => {
    const key = secret.padEnd(43, 'A');
    return {
      ...vault,
      keys: undefined,
      proof: { signInKey: key },
      recoveryKey: key,
      ...anyPassword(),
      kept: [],
      sealedKey: 'next',
    };
  };
  const reads = (body = undefined, path = undefined) => ({ body, path });
  const writes = (body = undefined, path = undefined) => ({ body, path, writes: true });
  const takeover = (role) => {
    const members = [{ ...(role.membership ?? winston.membership), owner: true }];
    return { id: line.id, revision: 2, card: 'next', roster: 'next', members };
  };
  const subscription = {
    endpoint: winston.endpoint,
    publicKey: random(65),
    privateKey: random(),
    device: winston.device,
  };
  const own = { winston: 200, thief: 200 };

  return [
    ['GET /*', OPEN, reads(undefined, '/index.html')],
    ['GET /*', { rest: 404 }, reads(undefined, '/metrics')],
    ['GET /', OPEN],
    ['GET /sign-in', OPEN],
    ['GET /visit-worker.js', OPEN],
    ['GET /to/*', OPEN, reads(undefined, '/to/tips')],
    ['GET /guest/*', OPEN, reads(undefined, '/guest/index.html')],
    ['GET /admin', OPEN],
    ['GET /admin/*', OPEN],
    ['GET /ca.crt', OPEN],
    ['GET /healthz', OPEN],
    ['GET /healthz/source', OPEN],
    ['GET /.well-known/sotto.json', OPEN],
    ['GET /api/v1/service', OPEN],
    ['GET /metrics', OPEN],

    [
      'POST /api/v1/invitations/lookup',
      { rest: 404, newcomer: 200 },
      reads(({ secret }) => ({ token: secret })),
    ],
    [
      'POST /api/v1/invitations/accept',
      { rest: 404, newcomer: 200 },
      writes(({ secret }) => ({ token: secret, ...anyPassword() })),
    ],
    ['POST /api/v1/sign-in', { rest: 403, winston: 200 }, writes(proven)],
    ['POST /api/v1/sign-in', { rest: 403 }, reads((role) => ({ ...proven(role), user: 'disabled' }))],
    ['POST /api/v1/recovery/open', { rest: 403, winston: 200 }, reads(proven)],
    ['POST /api/v1/recovery/open', { rest: 403 }, reads((role) => ({ ...proven(role), user: 'disabled' }))],
    ['POST /api/v1/recovery/finish', { rest: 403, winston: 200 }, writes(proven)],
    ['POST /api/v1/recovery/finish', { rest: 403 }, reads((role) => ({ ...proven(role), user: 'disabled' }))],
    ['POST /api/v1/password', withPassword(200), writes(proven)],
    ['PUT /api/v1/recovery', withPassword(204), writes(proven)],
    ['POST /api/v1/delete-account', { ...withPassword(204), owner: 409 }, writes(proven)],

    ['POST /api/v1/sign-out', devices(204), writes({ id: winston.device })],
    ['POST /api/v1/tickets', devices(200)],
    ['POST /api/v1/relays', devices(200), reads({ domain: away })],
    ['GET /api/v1/domains/:name', devices(200), reads(undefined, `/api/v1/domains/${away}`)],
    ['GET /api/v1/domains/:name', devices(502), reads(undefined, '/api/v1/domains/localhost')],
    ['POST /api/v1/visit', devices(200), reads({ domain: away })],
    ['POST /api/v1/visit', devices(502), reads({ domain: 'localhost' })],
    ['GET /api/v1/visit', OPEN, reads(undefined, visitPath)],
    ['GET /api/v1/visit', { rest: 404 }, reads(undefined, `/api/v1/visit?pass=${forged}`)],

    ['GET /api/v1/vault', browsers(200)],
    ['PUT /api/v1/vault', browsers(204), writes(vault)],
    ['GET /api/v1/certificate', browsers(200)],
    ['GET /api/v1/devices', browsers(200)],
    ['DELETE /api/v1/devices/:id', withPassword(204), writes(proven, `/api/v1/devices/${winston.device}`)],
    ['POST /api/v1/device-records', withPassword(200), reads(proven)],
    ['GET /api/v1/device-news', browsers(200)],
    ['DELETE /api/v1/device-news', browsers(204), writes({ id: winston.device })],
    ['GET /api/v1/hello-secrets', browsers(200)],
    ...['login', 'register'].map((step) => [
      `POST /api/v1/password/${step}`,
      browsers(400, { nobody: 400, peer: 400 }),
      reads({ request: 'malformed' }),
    ]),
    ['DELETE /api/v1/devices/:id', withPassword(204), writes(proven, `/api/v1/devices/${winston.phone}`)],
    ['GET /api/v1/push', browsers(200)],
    ['PUT /api/v1/push', browsers(204), writes(subscription)],
    ['PUT /api/v1/push', browsers(400), reads({ ...subscription, endpoint: 'https://127.0.0.1/' })],
    ['DELETE /api/v1/push', browsers(204), writes(subscription)],

    ['GET /api/v1/links', browsers(200)],
    ['POST /api/v1/links', browsers(200), { ...writes({ card: 'next' }), strict: true }],
    ['POST /api/v1/links', browsers(404, { owner: 200 }), { ...writes({ line: line.id }), strict: true }],
    ['POST /api/v1/links/pause', browsers(404, own), writes({ alias: winston.alias, paused: true })],
    [
      'POST /api/v1/links/pause',
      browsers(404, { owner: 200, member: 200 }),
      writes({ alias: line.alias, paused: true }),
    ],
    ['PUT /api/v1/links/card', browsers(404, own), writes({ alias: winston.alias, card: 'next' })],
    ['PUT /api/v1/links/card', browsers(404), reads({ alias: line.alias, card: 'next' })],
    ['POST /api/v1/links/revoke', browsers(404, own), writes({ alias: winston.alias })],
    ['POST /api/v1/links/revoke', browsers(404, { owner: 200 }), writes({ alias: line.alias })],
    ...[
      [winston.alias, own],
      [line.alias, { owner: 200 }],
    ].flatMap(([alias, owners]) => [
      ['POST /api/v1/links/page', browsers(404, owners), reads({ alias })],
      ['PUT /api/v1/links/page', browsers(404, owners), writes({ alias, page: 'next' })],
      ['POST /api/v1/links/publish', browsers(404, owners), writes({ alias, name: 'tips', pin: random() })],
      ['POST /api/v1/links/withdraw', browsers(404, owners), reads({ alias })],
    ]),
    ['POST /api/v1/guest/short', { rest: 404 }, reads({ name: 'tips' })],
    ['PUT /api/v1/lines', browsers(404, { owner: 200 }), writes(takeover)],
    ['PUT /api/v1/lines', browsers(409), reads((role) => ({ ...takeover(role), revision: 0 }))],
    [
      'POST /api/v1/lines/standing',
      browsers(404, each(['owner', 'member', 'invited'], 200)),
      writes({ id: line.id, standing: 'off_duty' }),
    ],
    ['GET /api/v1/lines/shifts', browsers(200)],
    ['POST /api/v1/lines/end-duty', browsers(404, { owner: 200 }), writes({ id: line.id, member: 'member' })],
    ['POST /api/v1/lines/settings', browsers(404, { owner: 200 }), reads({ id: line.id })],
    ['PUT /api/v1/lines/settings', browsers(404, { owner: 200 }), writes({ id: line.id, texts: 'next' })],
    ['POST /api/v1/lines/figures', browsers(404, { owner: 200, member: 200 }), reads({ id: line.id })],
    [
      'POST /api/v1/lines/bar',
      browsers(404, { owner: 409, member: 409 }),
      reads({ id: line.id, bar: 'forged' }),
    ],
    ['POST /api/v1/lines/join', browsers(404), reads({ id: line.id, ticket: random(), request: 'next' })],
    [
      'POST /api/v1/lines/join',
      browsers(200),
      { ...writes({ id: line.id, ticket: line.ticket, request: 'next' }), asGuestOf: 'line' },
    ],
    ['POST /api/v1/lines/close', browsers(404, { owner: 200 }), writes({ id: line.id })],

    // To know an alias is to be its guest.
    ...['card', 'logo', 'pass', 'relays'].flatMap((name) => [
      [`POST /api/v1/guest/${name}`, OPEN, reads({ alias: winston.alias })],
      [`POST /api/v1/guest/${name}`, OPEN, reads({ alias: people.disabled.alias })],
      [`POST /api/v1/guest/${name}`, { rest: 404 }, reads({ alias: '0'.repeat(32) })],
    ]),

    ['POST /api/v1/guest/mailbox', OPEN, { ...reads({ alias: winston.alias }), echoes: true }],
    ['POST /api/v1/guest/mailbox', { rest: 403 }, reads({ alias: people.other.alias })],
    ['POST /api/v1/guest/board', OPEN, reads({ alias: winston.alias })],
    ...['mailbox', 'board'].map((name) => [
      `POST /api/v1/guest/${name}`,
      { rest: 404 },
      reads({ alias: '0'.repeat(32) }),
    ]),
    ['POST /api/v1/guest/messages', OPEN, { ...writes(mail.unbegun), asGuestOf: 'winston' }],
    [
      'POST /api/v1/guest/messages',
      { rest: 409 },
      reads({ ...mail.unbegun, solution: { counter: 0, derivedKey: '00' } }),
    ],
    [
      'PUT /api/v1/guest/chunks/:place',
      { rest: 404, sender: 200 },
      writes('x'.repeat(SEALED_CHUNK_BYTES), '/api/v1/guest/chunks/0'),
    ],
    // The sender's one chunk is missing.
    ['POST /api/v1/guest/messages/finish', { rest: 404 }, reads({ key: 'a.b.c', head: 'next' })],

    ['GET /api/v1/inbox', browsers(200)],
    ['PUT /api/v1/inbox/key', browsers(200), writes({ key: 'next' })],
    ...[
      [mail.own, own, own],
      [mail.line, { owner: 200, member: 200 }, { owner: 200 }],
    ].flatMap(([{ alias, id, renewal }, readers, owners]) => {
      const { mailbox, week } = renewal;
      const present = { ...renewal, revision: 1, grants: [] };
      return [
        ['POST /api/v1/inbox/heads', browsers(200), reads({ ids: [id] })],
        ['POST /api/v1/inbox/chunks', browsers(404, readers), reads({ id, first: 0 })],
        ['POST /api/v1/inbox/erase', browsers(200), writes({ ids: [id] })],
        [
          'POST /api/v1/inbox/notes',
          browsers(404, readers),
          writes({ id: '1'.repeat(32), alias, revision: 1, week, head: 'next' }),
        ],
        ['PUT /api/v1/inbox/settings', browsers(404, owners), writes({ alias, settings: { text: false } })],
        ['PUT /api/v1/mailbox', browsers(404, owners), writes(present)],
        ['POST /api/v1/mailbox/readers', browsers(404, readers), reads({ mailbox })],
        ['PUT /api/v1/mailbox/readers', browsers(404, readers), reads(present)],
        ['POST /api/v1/mailbox/refuse', browsers(404, readers), writes({ mailbox })],
      ];
    }),

    [
      'POST /api/v1/relay/join',
      { rest: 404, joining: 200 },
      writes(({ secret }) => ({
        version: 1,
        invitation: secret.padEnd(43, 'A'),
        publicKey: relayKey(),
        password: random(),
      })),
    ],
    [
      'POST /api/v1/relay/sync',
      { rest: 410, relay: 200 },
      writes({ version: 1, name: 'london', reaches: ['0'.repeat(16)] }),
    ],
    [
      'POST /api/v1/relay/offer',
      { rest: 404, peer: 200 },
      reads(({ proof = forged }) => ({ version: 1, from: away, proof })),
    ],

    ['GET /api/v1/admin/health', ADMIN],
    ['GET /api/v1/admin/users', ADMIN],
    ['POST /api/v1/admin/users', ADMIN, writes({ action: 'reset' })],
    ['POST /api/v1/admin/users/search', ADMIN, reads({ search: '' })],
    ['POST /api/v1/admin/import', ADMIN, writes('user\nimported\n')],
  ];
}
