import { copyFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { reservePorts } from '../../e2e/support/ports.ts';
import { moveToPostgres } from '../app/cluster/move.ts';
import { createLog, initDomain, openDomain, startService } from '../app/index.ts';
import { configText, portsFrom, readConfig } from '../base/config/config.ts';
import { readKeys } from '../home/keys/keys-file.ts';
import { connectPhone } from './phone.ts';
import { newPostgres, sharedServers } from './stores.ts';

/** With `TEST_STORES=shared`, every domain of every test is a cluster of one node. */
const EVERYWHERE = process.env.TEST_STORES === 'shared';

const clusterSection = (keys) =>
  `\n[cluster]\n${Object.entries({ address: '127.0.0.1', ...keys })
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('')}`;

/**
 * A whole domain in this process, on real sockets. `settings` is added to the end of its configuration: text, or a
 * function that makes it from the data folder and the port base. With `cluster`, which has keys of that section, it
 * runs on PostgreSQL and Redis, and `addNode` works.
 */
export async function startHome(name, settings = '', cluster = EVERYWHERE ? {} : undefined) {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  const ports = await reservePorts();
  await initDomain(folder, { domain: name, portBase: ports.base });
  if (typeof settings === 'function') settings = await settings({ folder, base: ports.base });
  await writeFile(join(folder, 'sotto.toml'), settings, { flag: 'a' });
  if (cluster) {
    const stores = {
      postgres: cluster.postgres ?? (await newPostgres()),
      redis: (await sharedServers()).redis,
    };
    await writeFile(join(folder, 'sotto.toml'), clusterSection({ ...stores, ...cluster }), { flag: 'a' });
    await moveToPostgres(folder, await readConfig(folder), await readKeys(folder));
  }
  return serve(folder, ports, { name, settings, users: 0 });
}

/** Serves a data folder that exists, on free ports, and erases it at the end. */
export async function openHome(folder) {
  const ports = await reservePorts();
  return serve(folder, ports, { name: (await readConfig(folder)).domain, users: 0, portBase: ports.base });
}

/** Another node, made as an operator would: from a copy of the keys and the CA. */
async function addNode(first, common, cluster) {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  const ports = await reservePorts();
  for (const file of ['keys.json', 'ca.crt', 'ca.key'])
    await copyFile(join(first.folder, file), join(folder, file));
  const section = clusterSection({ ...first.config.cluster, node: `node${ports.base}`, ...cluster });
  await writeFile(
    join(folder, 'sotto.toml'),
    configText(common.name, portsFrom(ports.base)) + common.settings + section,
  );
  return serve(folder, ports, common);
}

async function serve(folder, ports, common) {
  const { name } = common;
  const domain = await openDomain(folder, common.portBase);
  const logs = [];
  const log = createLog({ write: (line) => logs.push(line) });
  let service = await startService(domain, { log });
  const url = `http://127.0.0.1:${ports.base}`;
  const phones = [];

  const home = {
    name,
    domain,
    url,
    logs,
    ports: domain.config.ports,
    ca: await readFile(join(folder, 'ca.crt'), 'utf8'),
    document: await (await fetch(`${url}/.well-known/sotto.json`)).json(),

    addNode: (cluster = {}) => addNode(domain, common, cluster),

    async addUser() {
      const user = `someone${++common.users}`;
      return { user, ...(await domain.accounts.add(user)) };
    },

    /** A new device, of a new user unless one is named. */
    async phone({ user = undefined, ...options } = {}) {
      const credentials = await domain.devices.addPhone(user ?? (await home.addUser()).user);
      const phone = await connectPhone(home, credentials, options);
      phones.push(phone);
      return phone;
    },

    async registered(options = {}) {
      const phone = await home.phone(options);
      expect((await phone.register()).status).toBe(200);
      return phone;
    },

    api: (path, { body = undefined, as = undefined, method = 'POST' } = {}) =>
      fetch(url + path, {
        method,
        body: body && JSON.stringify(body),
        headers: as ? { authorization: `Basic ${btoa(`${as.username}:${as.password}`)}` } : {},
      }),

    /** Gives the final status of the call that `dial` places, and lets it ring for only a moment. */
    async ringBriefly(dial) {
      const { calls } = domain.config;
      const usual = calls.ring_seconds;
      calls.ring_seconds = 0.3;
      try {
        return (await (await dial()).final()).status;
      } finally {
        calls.ring_seconds = usual;
      }
    },

    idle: () =>
      vi.waitFor(
        () => expect({ dialogs: 0, ...service.stats() }).toMatchObject({ calls: 0, dialogs: 0 }),
        10_000,
      ),

    stats: () => service.stats(),

    drain: () => service.drain(),

    stop: () => service.close(),

    async restart(options = {}) {
      await service.close();
      service = await startService(domain, { log, ...options });
    },

    async close() {
      for (const phone of phones) phone.close();
      await service.close();
      await domain.close();
      await ports.release();
      await rm(folder, { recursive: true });
    },
  };
  return home;
}

export async function federate(a, b) {
  await a.domain.peers.add(b.name, { url: b.url });
  await b.domain.peers.add(a.name, { url: a.url });
}
