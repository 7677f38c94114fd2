/** Every HTTP route against every role. The routes come from the running app, so a new one needs a row. */
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test, vi } from 'vitest';
import { ROUTES } from '../../../../shared/api/home.ts';
import { federate, startHome } from '../../../testing/home.ts';
import { watchRows } from './testing/changed-rows.ts';
import { rolesOf } from './testing/roles.ts';
import { rowsFor } from './testing/routes.ts';

/** The metrics listener has this one route, and is not Fastify's. */
const METRICS = 'GET /metrics';
const served = new Set([METRICS]);
subscribe('fastify.initialization', ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url }) => {
    // A HEAD runs the handler of its GET.
    for (const one of [method].flat()) served.add(`${one === 'HEAD' ? 'GET' : one} ${url}`);
  }),
);

vi.stubEnv('SOTTO_RELAY_EMBEDDED', 'false');
const [home, away] = await Promise.all([
  startHome('minitrue.test', ({ base }) => `[metrics]\nport = ${base + 10}\n`, false),
  startHome('miniluv.test', '', false),
]);
afterAll(() => Promise.all([home.close(), away.close()]));
await federate(home, away);
const cast = await rolesOf(home, away);

async function ask(role, route, { path = undefined, body = undefined, strict = false } = {}) {
  const [method, pattern] = route.split(' ');
  const port = route === METRICS ? home.domain.config.metrics.port : home.ports.http;
  const fields = typeof body === 'function' ? body(role) : body;
  const isFile = typeof fields === 'string';
  const content = isFile
    ? fields
    : ((fields && JSON.stringify(strict ? fields : { user: 'winston', ...fields })) ?? '');
  const headers = {
    ...(role.authorization && { authorization: role.authorization }),
    'content-type': isFile ? 'text/csv' : 'application/json',
    'content-length': Buffer.byteLength(content),
  };
  const target = typeof path === 'function' ? await path() : path;
  const sent = request({
    host: '127.0.0.1',
    port,
    method,
    path: target ?? `${pattern}?user=winston`,
    headers,
  });
  const [response] = await once(sent.end(content), 'response');
  return { status: response.statusCode, text: await text(response) };
}

const visit = () => ask(cast.roles.winston, `POST ${ROUTES.visit}`, { body: { domain: away.name } });
const rows = rowsFor(cast, async () => `${ROUTES.visit}?pass=${JSON.parse((await visit()).text).pass}`);
await ask(cast.roles.winston, `POST ${ROUTES.relays}`, { body: { domain: away.name } });
const changes = await watchRows(home.domain.db, cast.line);

test('every route has a row, and every row a route', () => {
  expect([...new Set(rows.map(([route]) => route))].sort()).toEqual([...served].sort());
});

test.for(rows)('%s %j', async ([route, statuses, options]) => {
  const [found, wanted, writers] = [{}, {}, []];
  for (const [name, role] of Object.entries(cast.roles)) {
    const { status, text } = await ask(role, route, options);
    const changed = await changes();
    if (changed.length > 0) writers.push(name);
    found[name] = {
      status,
      read: cast
        .hidden(name)
        .filter((secret) => text.includes(secret) && !(options?.echoes && secret === options.body.alias)),
      changed: changed.filter(
        (owner) => status >= 400 || ![...role.owns, options?.asGuestOf].includes(owner),
      ),
    };
    wanted[name] = { status: statuses[name] ?? statuses.rest, read: [], changed: [] };
  }
  expect(found).toEqual(wanted);
  expect(writers.length > 0).toBe(Boolean(options?.writes));
});

test('the secrets that are searched for are those that their owners get', async () => {
  const { winston } = cast.roles;
  for (const [name, count] of Object.entries({ vault: 1, devices: 1, push: 1, links: 1, inbox: 3 })) {
    const { text } = await ask(winston, `GET /api/v1/${name}`);
    expect(cast.hidden('other').filter((secret) => text.includes(secret))).toHaveLength(count);
  }
});

test.each([
  '/../package.json',
  '/..%2fpackage.json',
  '/guest/..%2f..%2fpackage.json',
  '/%2e%2e/package.json',
])('no file beside the pages is served as %s', async (path) =>
  expect((await ask({}, 'GET /*', { path })).status).toBeGreaterThanOrEqual(400),
);

test("the metrics listener serves none of the app's routes", async () => {
  for (const route of served) {
    const { status } = await ask(cast.roles.admin, METRICS, { path: route.split(' ')[1] });
    expect(status).toBe(route === METRICS ? 200 : 404);
  }
});
