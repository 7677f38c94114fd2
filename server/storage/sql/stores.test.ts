/** What either database must do for each table's owner. `a` and `b` are two processes, or two nodes. */

import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/hashes.ts';
import { adminTokenHash, makeAdminToken } from '../../home/accounts/admin-token.ts';
import { orderedHangUps } from '../../home/accounts/hang-ups.ts';
import { Passwords } from '../../home/accounts/passwords.ts';
import { Generations } from '../../home/keys/generations.ts';
import { openKeyring } from '../../home/keys/keyring.ts';
import { listAudit } from '../../home/records/audit.ts';
import { Recorder } from '../../home/records/recorder.ts';
import { eraseAllRecords, listRecords, reveal } from '../../home/records/records.ts';
import { generateRelayKey } from '../../relay/addon/relay.ts';
import { anyPassword } from '../../testing/passwords.ts';
import { onBothDatabases } from '../../testing/stores.ts';

const random = () => randomBytes(32).toString('base64url');
const tokenOf = ({ inviteUrl }) => inviteUrl.split('=')[1];
const SITE = {
  address: '192.0.2.1',
  roles: ['exit'],
  ports: { turn: 1, link: 2, media: { first: 3, last: 4 } },
};

onBothDatabases((open) => {
  let a;
  let b;
  beforeAll(async () => {
    a = await open();
    // SQLite waits for its turn without yielding, so two connections of one process cannot race.
    b = a.config.cluster ? await open() : a;
  });

  /** Tries something many times at once, from both sides, and counts the successes. */
  async function race(times, attempt) {
    const results = await Promise.allSettled(
      Array.from({ length: times }, (_, i) => attempt(i % 2 ? a : b, i)),
    );
    return results.filter(({ value }) => value).length;
  }

  async function member(user) {
    const [signInKey, keys] = [random(), { sealing: random(), signing: random() }];
    await a.accounts.accept(tokenOf(await a.accounts.add(user)), signInKey);
    const [device] = await a.devices.of(user);
    await a.vaults.write(device, { revision: 0, blob: 'first', keys });
    return { user, signInKey, keys, device };
  }

  test('a name and an invitation can each be taken once', async () => {
    expect(await race(8, ({ accounts }) => accounts.add('smith'))).toBe(1);
    const token = tokenOf(await b.accounts.reset('smith'));
    expect(await race(8, ({ accounts }) => accounts.accept(token, random()))).toBe(1);
    expect(await b.accounts.list()).toMatchObject([
      { address: 'smith@minitrue.org', state: 'active', devices: 1 },
    ]);
  });

  test('an import is all or nothing', async () => {
    await expect(a.accounts.addAll(['ampleforth', 'smith'])).rejects.toThrow();
    expect(await b.accounts.list()).toHaveLength(1);
  });

  test('the limits on devices hold in a race, and times come back as numbers', async () => {
    const { user, signInKey } = await member('julia');
    expect(await race(20, ({ devices }) => devices.addPhone(user))).toBe(8);
    expect(await race(20, ({ accounts }) => accounts.signIn(user, signInKey))).toBe(20);
    expect((await b.devices.of(user)).map(({ created }) => typeof created)).toEqual(Array(16).fill('number'));
  });

  test('a name that no text column can hold is simply not found', async () => {
    expect([await a.devices.withPassword('smi\0th', 'x'), await a.peers.get('\0\ud800')]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('of the changes to one revision of a vault, one wins, and a recovery code opens it', async () => {
    const { user, signInKey, device, keys } = await member('syme');
    expect(await race(8, ({ vaults }) => vaults.write(device, { revision: 1, blob: 'next', keys }))).toBe(1);
    const [passwords, recoveryKey] = [
      new Passwords({ db: a.db, config: { domain: 'minitrue.org' }, keys: { masterSecret: random() } }),
      random(),
    ];
    await passwords.setRecovery(
      user,
      { verifier: signInKey },
      { revision: 2, blob: 'kept', recoveryKey, sealedKey: 'key' },
    );
    expect(await passwords.openRecovery(user, recoveryKey)).toEqual({
      revision: 3,
      blob: 'kept',
      sealedKey: 'key',
    });
    const next = { revision: 3, blob: 'anew', kept: [], ...anyPassword() };
    await passwords.renew(user, { recoveryKey }, next);
    expect(await b.accounts.signIn(user, signInKey)).toBeUndefined();
    expect(await b.accounts.signIn(user, next.record)).toBeDefined();
    expect(await orderedHangUps(b.db)).toContain(device.id);
  });

  test('links keep their limit, a line rings who is on duty, and both go with their user', async () => {
    const [owner, other] = [await member('obrien'), await member('parsons')];
    expect(await race(LINK_LIMITS.links + 4, ({ links }) => links.add('obrien', { card: 'c' }))).toBe(
      LINK_LIMITS.links,
    );
    const members = [owner, other].map(({ user, keys }) => ({
      user,
      sealing: keys.sealing,
      owner: true,
      grant: 'g',
    }));
    await a.lines.write('obrien', { id: 'line', revision: 0, card: 'card', roster: 'roster', members });
    const { alias } = await a.links.add('obrien', { line: 'line', seconds: 60 });
    expect(await b.lines.of('parsons')).toMatchObject([{ id: 'line', standing: 'invited' }]);
    await b.lines.stand('parsons', 'line', 'on_duty');
    expect(await b.links.open(alias)).toMatchObject({ alias, user: null, line: 'line', card: 'card' });
    await b.links.pause('parsons', alias, true);
    await a.accounts.remove('obrien');
    expect([(await a.links.open(alias)).paused, await a.links.of('obrien')]).toEqual([1, []]);
    expect(await a.lines.of('parsons')).toMatchObject([{ standings: [['parsons', 'on_duty']] }]);
  });

  test('a device has one push subscription, which goes with it', async () => {
    const { user, device } = await member('tillotson');
    const subscription = (endpoint) => ({
      device: device.id,
      endpoint,
      publicKey: 'public',
      privateKey: 'private',
    });
    for (const endpoint of ['https://push.example/1', 'https://push.example/2'])
      await a.push.put(subscription(endpoint));
    expect(await b.push.of(user)).toEqual([subscription('https://push.example/2')]);
    await b.devices.remove(device.id);
    expect(await a.db.selectFrom('push_subscriptions').selectAll().execute()).toEqual([]);
  });

  test('a relay joins once, and its links, reports and shares are in the plan', async () => {
    const { publicKey } = generateRelayKey();
    await a.relays.embed({ site: SITE, publicKey: generateRelayKey().publicKey });
    const invitation = await a.relays.invite('paris', SITE);
    expect(await race(8, ({ relays }) => relays.join({ invitation, publicKey, password: 'secret' }))).toBe(1);
    await a.peers.add('miniluv.org', { url: 'https://miniluv.org' });
    await a.relays.share('miniluv.org', { exit: 'paris' });
    await a.relays.record(await b.relays.withPassword('secret'), ['0123456789abcdef']);
    expect(await b.relays.plan()).toMatchObject({
      members: [{ name: 'home' }, { name: 'paris', reaches: ['0123456789abcdef'], seen: expect.any(Number) }],
      links: [{ between: ['home', 'paris'], cost: 1 }],
      shares: [{ domain: 'miniluv.org', ours: { exit: 'paris' } }],
    });
  });

  test('keys rotate once, and a call record is revealed with an audit entry, and erased', async () => {
    await new Generations(a).inUse();
    expect(await race(2, (domain) => new Generations(domain).rotate(0))).toBe(1);
    const recorder = new Recorder(a, await openKeyring(a));
    const party = { user: 'smith', domain: 'minitrue.org' };
    const admitted = { from: party, to: party, mode: 'plain', provenance: 'local' };
    recorder.add({ ...admitted, callee: 'julia', started: now(), seconds: 3, status: 200 });
    await recorder.flush();
    const [{ id }] = await listRecords(b, 10);
    const note = { operator: 'root', reason: 'a test' };
    expect((await reveal(b, id, note)).callee).toBe('julia@minitrue.org');
    await expect(reveal(b, '~unknown', note)).rejects.toThrow('No call record');
    expect(await eraseAllRecords(b, note)).toBe(1);
    expect((await listAudit(a.db)).map(({ action }) => action).sort()).toEqual(['erase', 'reveal']);
  });

  test("the admin page's token replaces the one before", async () => {
    await makeAdminToken(a.db);
    expect(sha256(await makeAdminToken(b.db))).toBe(await adminTokenHash(a.db));
  });
});
