/** `npm run test:long -- growth`. Each test compares CPU time and memory at a usual size and at ten times it. */
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { foundLine, openLine, sealLine } from '../../../shared/links/line.ts';
import { newVault, openVault, sealVault } from '../../../shared/vault/vault.ts';
import { applyEdit } from '../../../web/features/contacts/edits.ts';
import { now } from '../../base/clock.ts';
import { Accounts } from '../../home/accounts/accounts.ts';
import { importUsers } from '../../home/accounts/import.ts';
import { initDomain, openDomain } from '../../home/domain.ts';
import { idOf } from '../../home/relay-plan/model.ts';
import { neighboursOf, routeTo } from '../../home/relay-plan/topology.ts';
import { encodeFrame, FrameDecoder } from '../../sip/edge/control/frames.ts';
import { parseMessage, StreamFramer } from '../../sip/edge/index.ts';
import { request, wire } from '../../sip/edge/testing/messages.ts';
import { Simulation } from '../../sip/edge/testing/simulation.ts';
import { openSqlite } from '../../storage/sql/database.ts';
import { createRegistrations } from '../../storage/state/registrations.ts';
import { createReplayMemory } from '../../storage/state/replay.ts';
import { backUpToKey, OPENERS } from '../../testing/backups.ts';
import { growthOf } from '../../testing/growth.ts';
import { restore } from '../backup/restore.ts';

const DOMAIN = 'minitrue.test';
const root = await mkdtemp(join(tmpdir(), 'sotto-'));
const figures = {};
afterAll(async () => {
  console.table(figures);
  await rm(root, { recursive: true });
});

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const names = (count) => times(count, (i) => `user${i}`);
const random = (bytes, encoding = 'hex') => randomBytes(bytes).toString(encoding);

function grows(most, name, usual, prepare) {
  test(name, async () => {
    const { milliseconds, cpu, memory } = await growthOf(usual, prepare);
    const round = (figure) => Number(figure.toPrecision(2));
    figures[name] = { usual, cpu: round(cpu), memory: round(memory), 'ms at 10': round(milliseconds) };
    expect(Math.max(cpu, memory)).toBeLessThan(most);
  });
}

/** In proportion is 10, and quadratic 100. A larger heap misses the caches more, and others may use the machine. */
const inProportion = (...what) => grows(25, ...what);
/** For one request among many users, whose number must not matter. */
const notAtAll = (...what) => grows(3, ...what);

/** Each user has a vault, a line and a link. */
const populated = new Map();
afterAll(() => Promise.all([...populated.values()].map((domain) => domain.close())));
async function domainOf(count) {
  if (populated.has(count)) return populated.get(count);
  const folder = join(root, String(count));
  await initDomain(folder, { domain: DOMAIN });
  const domain = await openDomain(folder);
  await domain.devices.provision(names(count));
  const rows = {
    vaults: (user) => ({ user, revision: 1, blob: 'x', sealing_key: 'x', signing_key: 'x' }),
    lines: (user) => ({ id: user, revision: 1, card: 'x', roster: 'x' }),
    line_members: (user) => ({ line: user, user, owner: 1, standing: 'on_duty', grant: 'x' }),
    links: (user) => ({ alias: user, line: user, paused: 0 }),
  };
  for (const [table, rowOf] of Object.entries(rows)) {
    for (const left = names(count); left.length > 0; )
      await domain.db.insertInto(table).values(left.splice(0, 1000).map(rowOf)).execute();
  }
  return populated.set(count, domain).get(count);
}

describe('SIP', () => {
  const parsing = (headers) => {
    const bytes = Buffer.from(wire(request('OPTIONS', headers)));
    return () => parseMessage(bytes);
  };
  inProportion('headers of a message', 12, (count) =>
    parsing(Object.fromEntries(times(count, (i) => [`X-${i}`, 'x'.repeat(40)]))),
  );
  inProportion('parameters of a header', 150, (count) =>
    parsing({ From: `<sip:a@b>${';a=b'.repeat(count)}` }),
  );

  function trickling(text, open) {
    const bytes = times(text.length, (i) => Buffer.from(text[i]));
    return () => {
      let messages = 0;
      const push = open(() => messages++);
      for (const byte of bytes) push(byte);
      expect(messages).toBe(1);
    };
  }
  inProportion('bytes of a message, one at a time', 6000, (length) =>
    trickling(wire(request('OPTIONS', { Subject: 'x'.repeat(length) })), (message) => {
      const framer = new StreamFramer({ message });
      return (byte) => framer.push(byte);
    }),
  );
  inProportion('bytes of a control frame, one at a time', 6000, (length) =>
    trickling(encodeFrame('x'.repeat(length)), (message) => {
      const decoder = new FrameDecoder();
      return (byte) => decoder.push(byte, message);
    }),
  );

  inProportion('registrations', 5000, (count) => async () => {
    const registrations = createRegistrations();
    for (const user of names(count)) {
      await registrations.put({
        node: '',
        flow: user,
        contactUser: '',
        user,
        device: user,
        expires: now() + 60,
      });
      await registrations.of(user);
    }
  });
  inProportion('spent nonces', 10_000, (count) => async () => {
    const replay = createReplayMemory();
    for (const name of names(count)) await replay.spend(name, now() + 60);
  });
  inProportion('dialogs', 300, (count) => () => {
    const edge = new Simulation();
    for (let i = 0; i < count; i++) edge.callIn('tcp');
    edge.advance(40_000);
    expect(edge.remains.dialogs).toBe(count);
  });
});

describe('the store', () => {
  inProportion('rows of a CSV import', 1900, (count) => {
    const file = Buffer.from(['user,room', ...names(count).map((name) => `${name},101`)].join('\r\n'));
    return async () => {
      const db = await openSqlite(':memory:');
      const accounts = new Accounts(db, { domain: DOMAIN, origin: '', key: 'key' });
      await importUsers({ accounts, config: { domain: DOMAIN } }, file);
      await db.destroy();
    };
  });

  const among = (work) => async (count) => {
    const domain = await domainOf(count);
    return () => work(domain);
  };
  inProportion(
    'accounts in the list of all users',
    2000,
    among(async ({ accounts }) => JSON.stringify(await accounts.list())),
  );
  inProportion(
    'accounts in a backup and its restore',
    2000,
    among(async (domain) => {
      const file = join(root, random(8));
      await backUpToKey(domain, file);
      await restore(file, `${file}.restored`, OPENERS);
    }),
  );

  const requests = {
    'authenticating a device': ({ devices }) => devices.withPassword('user7', 'wrong'),
    async 'inviting, accepting and resetting'({ accounts }) {
      const { address, inviteUrl } = await accounts.add(random(8));
      expect(await accounts.accept(inviteUrl.split('=')[1], 'key')).toBeDefined();
      await accounts.reset(address);
    },
    'opening a link': async ({ links }) => expect(await links.open('user7')).toBeDefined(),
    'listing links and lines': ({ links, lines }) => Promise.all([links.of('user7'), lines.of('user7')]),
    'making a link': async ({ links }) =>
      links.revoke('user7', (await links.add('user7', { card: 'x' })).alias),
    async 'making and deleting a line'({ lines }) {
      const [id, members] = [random(16), [{ user: 'user7', sealing: 'x', owner: true, grant: 'x' }]];
      await lines.write('user7', { id, revision: 0, card: 'x', roster: 'x', members });
      await lines.close('user7', id);
    },
  };
  for (const [name, work] of Object.entries(requests)) notAtAll(`accounts, for ${name}`, 2000, among(work));
});

describe('the client', () => {
  inProportion('members of a line', 5, async (count) => {
    const self = { user: 'owner', keys: await createAccountKeys() };
    const line = await foundLine(self, { name: '', greeting: '' });
    line.roster.members.push(
      ...names(count - 1).map((user) => ({ user, keys: self.keys.public, owner: false })),
    );
    return async () => {
      const { id, roster, members } = await sealLine(line, 0);
      await openLine({ id, roster, grant: members[0].grant }, self);
    };
  });

  inProportion('contacts in a vault', 130, async (count) => {
    const [empty, key] = [await newVault(), await importAesKey(randomBytes(32))];
    return async () => {
      const vault = structuredClone(empty);
      for (const user of names(count)) {
        applyEdit(vault, { type: 'verify', address: `${user}@a.test`, keys: vault.keys.public });
      }
      applyEdit(vault, { type: 'name', address: 'user7@a.test', name: 'Julia' });
      await openVault(await sealVault(vault, key), key);
    };
  });
  inProportion('calls in the history', 10, async (count) => {
    const vault = await newVault();
    const call = () => ({
      type: 'call',
      entry: { id: random(6), at: now(), domain: DOMAIN, result: 'missed' },
    });
    const edits = times(count, call);
    for (const edit of edits) applyEdit(vault, edit);
    return () => applyEdit(structuredClone(vault), call());
  });
});

/** A chain whose first relays give access and whose last is the exit, which is lent to other domains. */
inProportion('relays in a plan, for a grant', 3, (count) => {
  const address = { host: '192.0.2.1', port: 3479 };
  const keys = times(count, () => random(32, 'base64url'));
  const members = keys.map((publicKey, i) => ({
    name: `r${i}`,
    id: idOf(publicKey),
    publicKey,
    address: address.host,
    ports: {},
    roles: i < count / 4 ? ['access'] : i === count - 1 ? ['exit'] : [],
    reaches: keys.map(idOf),
  }));
  const plan = {
    members,
    links: times(count - 1, (i) => ({ between: [`r${i}`, `r${i + 1}`], cost: 1 })),
    shares: times(Math.ceil(count / 4), (i) => ({
      domain: `peer${i}.test`,
      ours: { exit: `r${count - 1}` },
      theirs: { longestPath: 4, through: times(4, () => ({ publicKey: random(32, 'base64url'), address })) },
    })),
    longestPath: 4,
  };
  return () => {
    const { exit } = routeTo(plan, 'peer0.test');
    neighboursOf(plan, exit.id);
  };
});
