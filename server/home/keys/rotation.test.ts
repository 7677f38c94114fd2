/** Keys and call records over the weeks, on a clock that can be put forward. */

import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { verifyCertificate } from '../../../shared/call-keys/certificate.ts';
import { beginLookup } from '../../../shared/call-keys/lookup.ts';
import { DOCUMENT_PATH, sealingKeyOf } from '../../../shared/federation/domain-document.ts';
import { decodeClaim, decodeEnvelope } from '../../../shared/sealed-id/format.ts';
import { bindingOf, seal } from '../../../shared/sealed-id/seal.ts';
import { LOOKUP_TYPE, REPLY_HEADER } from '../../../shared/sip/headers.ts';
import { startPeriodicTasks } from '../../app/service/periodic-tasks.ts';
import { DAY_SECONDS, now } from '../../base/clock.ts';
import { Closers } from '../../base/closers.ts';
import { createLog } from '../../base/log.ts';
import { openHome } from '../../testing/home.ts';
import { decline, sealFor, talk } from '../../testing/phone.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { initDomain, openDomain } from '../domain.ts';
import { Shifts } from '../links/shifts.ts';
import { Generations, OVERLAP_SECONDS, stateOf } from './generations.ts';
import { openKeyring } from './keyring.ts';
import { readKeys } from './keys-file.ts';
import { createRotatingKeys } from './rotating-keys.ts';

let ahead = 0;
const realNow = Date.now;
vi.spyOn(Date, 'now').mockImplementation(() => realNow() + ahead * 1000);

const documentOf = async (home) => (await fetch(home.url + DOCUMENT_PATH)).json();
const idsOf = ({ keys }) => keys.map(({ id }) => id);
const statesOf = async (home) => (await new Generations(home.domain).all()).map(stateOf);

async function lookUp(asker, user) {
  const { home } = asker;
  const { question, open } = await beginLookup(home.name, sealingKeyOf(home.document, 'ecies', now()));
  const target = await sealFor(home, 'ecies', { user, binding: await bindingOf('MESSAGE', question) });
  const options = { method: 'MESSAGE', target, body: question, headers: { 'Content-Type': LOOKUP_TYPE } };
  const reply = await asker.send(await asker.prepareCall({ home }, options)).final();
  return (
    await verifyCertificate((await open(reply.get(REPLY_HEADER), target)).certificate, home.document, now())
  ).keys;
}

async function onDisk({ domain: { folder } }) {
  const names = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isFile());
  return (await Promise.all(names.map(({ name }) => readFile(join(folder, name), 'latin1')))).join();
}

describe('one node, with a keys.json of version 1', () => {
  let decoy;
  let home;
  let generations;
  let first;
  beforeAll(async () => {
    const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
    await initDomain(folder, { domain: 'minitrue.test' });
    const file = join(folder, 'keys.json');
    first = { ...JSON.parse(await readFile(file, 'utf8')), ...(await createRotatingKeys()), version: 1 };
    await writeFile(file, JSON.stringify(first));
    home = await openHome(folder);
    generations = new Generations(home.domain);
    decoy = await lookUp(await home.phone({ mode: 'privasip2-ecies' }), 'nobody');
  });
  afterAll(() => home.close());

  test('no call fails across a rotation, under the old document or the new, and decoys stay', async () => {
    const callee = await home.registered();
    const modes = ['privasip2-ecies', 'privasip2-rsa', 'privasip1-aes'];
    const callers = await Promise.all(modes.map((mode) => home.phone({ mode })));
    const prepared = await Promise.all(callers.map((caller) => caller.prepareCall(callee)));
    const old = home.document;

    expect(await generations.rotate()).toBe(true);
    const fresh = await documentOf(home);
    expect(new Set([...idsOf(old), ...idsOf(fresh)]).size).toBe(4);
    expect(fresh.signingKey).toBe(old.signingKey);
    for (const [i, caller] of callers.entries()) {
      const call = caller.send(prepared[i]);
      await decline(callee);
      expect((await call.final()).status).toBe(603);
    }
    for (const document of [fresh, old]) {
      home.document = document;
      for (const caller of callers) expect((await talk(caller, callee)).answer.status).toBe(200);
      expect(await lookUp(callers[0], 'nobody')).toEqual(decoy);
    }
  });

  test('the database alone holds no key, and opens for no other keys.json', async () => {
    const [current] = await generations.inUse();
    const { sealing, tickets } = await generations.keysOf(current);
    const stored = await onDisk(home);
    for (const secret of [...sealing.map((key) => key.privateKey), tickets.key])
      expect(stored).not.toContain(secret);
    const stranger = new Generations({ ...home.domain, keys: { masterSecret: 'A'.repeat(43) } });
    await expect(stranger.eraseRetired()).rejects.toThrow('does not belong to this database');
  });

  test('a retired key works for as long as its document said, and is then erased from the disk', async () => {
    const caller = await home.phone({ mode: 'privasip2-ecies' });
    await generations.rotate();
    const [, { secrets }] = await generations.inUse();
    ahead = home.document.expires - now() - 600;
    expect(await generations.eraseRetired()).toBe(0);
    expect((await caller.register()).status).toBe(200);

    const erased = [
      first.sealing[0].privateKey,
      first.sealing[1].privateKey,
      first.tickets.key,
      secrets.slice(-40),
    ];
    for (const secret of erased) expect(await onDisk(home)).toContain(secret);
    const { keys } = home.domain;
    ahead = OVERLAP_SECONDS;
    expect(await generations.eraseRetired()).toBe(2);
    for (const secret of erased) expect((await onDisk(home)) + JSON.stringify(keys)).not.toContain(secret);
    expect(await readKeys(home.domain.folder)).toEqual({
      signing: first.signing,
      masterSecret: first.invitations,
    });

    const old = {
      ...home.document,
      keys: home.document.keys.map((key) => ({ ...key, notAfter: now() + DAY_SECONDS })),
    };
    const fresh = await documentOf(home);
    home.document = old;
    expect((await caller.register()).status).toBe(403);
    await home.restart();
    home.document = fresh;
    expect(await lookUp(await home.phone({ mode: 'privasip2-rsa' }), 'nobody')).toEqual(decoy);
  });

  test('keys rotate by the clock while a node runs, unless the operator says never', async () => {
    await home.stop();
    const { domain } = home;
    const { defer, close } = new Closers();
    const keyring = await openKeyring(domain);
    const lines = [];
    const log = createLog({ write: (line) => lines.push(JSON.parse(line).msg) });
    // Here the days really pass. A mere jump of the date would erase nothing.
    await rm(join(domain.folder, '.clock.json'), { force: true });
    const counting = vi.spyOn(performance, 'now').mockImplementation(() => Date.now());
    onTestFinished(() => counting.mockRestore());
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => close().then(() => void vi.useRealTimers()));
    await startPeriodicTasks(
      {
        domain,
        keyring,
        application: { calls: 0 },
        watch: { async check() {} },
        shifts: new Shifts(domain),
        push: { async announce() {} },
        log,
      },
      defer,
    );
    expect(await statesOf(home)).toEqual(['current']);

    ahead += 6 * DAY_SECONDS;
    vi.advanceTimersByTime(60_000);
    await vi.waitFor(() => expect(lines).toEqual(['The keys were rotated']), 10_000);
    expect(await statesOf(home)).toEqual(['current', 'overlapping']);

    domain.config.keys.rotate_days = 0;
    ahead += 100 * DAY_SECONDS;
    vi.advanceTimersByTime(60_000);
    await close();
    expect(lines.slice(1)).toEqual(['Retired keys were erased']);
    expect(await statesOf(home)).toEqual(['current']);
  });
});

test('a keyring opens at once what another process has published, and one of two rotations counts', async () => {
  const { folder } = await sampleFolder();
  const domains = [await openDomain(folder), await openDomain(folder)];
  onTestFinished(() =>
    Promise.all(domains.map(({ close }) => close())).then(() => rm(folder, { recursive: true })),
  );
  const ours = new Generations(domains[0]);
  const [publisher, opening, ticketed] = await Promise.all(
    [domains[0], domains[1], domains[1]].map(openKeyring),
  );
  // Both nodes are in one thread here, so each rotation must find SQLite's lock free.
  const twin = new Generations(domains[0]);
  expect((await Promise.all([ours.rotate(), twin.rotate()])).sort()).toEqual([false, true]);

  const { sealing, tickets } = await publisher.current();
  const envelope = decodeEnvelope(
    await seal({ user: 'smith', expires: now() + 60 }, 'minitrue.test', sealing[0]),
  );
  expect(decodeClaim(await opening.opener.open(envelope), now()).user).toBe('smith');
  expect((await ticketed.ticketKey(tickets.id)).toString('base64url')).toBe(tickets.key);
});
