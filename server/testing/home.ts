import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { reservePorts } from '../../e2e/support/ports.ts';
import { createLog, initDomain, openDomain, startService } from '../index.ts';
import { connectPhone } from './phone.ts';

/** A whole domain in this process, on real sockets. `settings` is added to the end of its configuration. */
export async function startHome(name, settings = '') {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  const ports = await reservePorts();
  await initDomain(folder, { domain: name, portBase: ports.base });
  await writeFile(join(folder, 'sotto.toml'), settings, { flag: 'a' });
  const domain = await openDomain(folder);
  const logs = [];
  const log = createLog({ write: (line) => logs.push(line) });
  let service = await startService(domain, { log });
  const url = `http://127.0.0.1:${ports.base}`;
  const phones = [];
  let users = 0;

  const home = {
    name,
    domain,
    url,
    logs,
    ports: domain.config.ports,
    ca: await readFile(join(folder, 'ca.crt'), 'utf8'),
    document: await (await fetch(`${url}/.well-known/sotto.json`)).json(),

    async addUser() {
      const user = `someone${++users}`;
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

    idle: () => vi.waitFor(() => expect(service.stats()).toMatchObject({ calls: 0, dialogs: 0 }), 10_000),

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
