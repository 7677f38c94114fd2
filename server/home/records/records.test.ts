import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { DAY_SECONDS } from '../../base/clock.ts';
import { openHome } from '../../testing/home.ts';
import { decline, sdp, talk } from '../../testing/phone.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { Generations, OVERLAP_SECONDS, stateOf } from '../keys/generations.ts';
import { listAudit } from './audit.ts';
import { eraseAllRecords, eraseExpiredRecords, listRecords, reveal } from './records.ts';

let ahead = 0;
const realNow = Date.now;
vi.spyOn(Date, 'now').mockImplementation(() => realNow() + ahead * 1000);

const note = { operator: 'obrien', reason: 'complaint 101' };
const addressOf = ({ user }) => `${user}@minitrue.test`;

let home;
let domain;
let callee;
const callers = {};
const invites = {};
beforeAll(async () => {
  home = await openHome((await sampleFolder('[records]\nenabled = true\nretention_days = 10\n')).folder);
  domain = home.domain;
  callee = await home.registered();
  for (const mode of MODES) {
    callers[mode] = await home.phone({ mode });
    invites[mode] = (await talk(callers[mode], callee)).invite;
  }
  await home.ringBriefly(() => callee.call(callers.plain));
  await (await callee.call(callee, { password: 'wrong' })).final();
  const uri = `sip:${callee.user}@minitrue.test`;
  const headers = { From: '<sip:goldstein@192.0.2.9>;tag=1', To: `<${uri}>`, 'Call-ID': 'stranger' };
  const stranger = callers.plain.send({ method: 'INVITE', uri, body: sdp(), headers });
  await decline(callee);
  await stranger.final();
  // Stopping writes the records that are still waiting.
  await home.stop();
});
afterAll(() => home.close());

const stored = () => domain.db.selectFrom('call_records').selectAll().execute();
const keyStates = async () => (await new Generations(domain).all()).map(stateOf);

test('each admitted call leaves one record, with no clear ID or address in any mode', async () => {
  const records = await listRecords(domain, 100);
  expect(records.map(({ status }) => status).sort()).toEqual([...MODES.map(() => 200), 408, 603]);
  for (const { status, seconds } of records) expect(seconds === null).toBe(status !== 200);
  expect(JSON.stringify(await stored()) + home.logs).not.toMatch(/someone|goldstein|192\.0\.2|127\.0\.0/);
});

test("reveal names this domain's users in every mode, even removed ones, and each time leaves an entry", async () => {
  await domain.accounts.remove(callers['privasip1-aes'].user);
  const records = await listRecords(domain, 100);
  for (const { id, mode, status } of records) {
    const expected = {
      200: { caller: addressOf(callers[mode]), callee: addressOf(callee) },
      408: { caller: addressOf(callee), callee: null },
      603: { caller: null, callee: addressOf(callee) },
    };
    expect(await reveal(domain, id, note)).toMatchObject(expected[status]);
  }
  const audit = await listAudit(domain.db);
  expect(audit.map(({ record }) => record).sort()).toEqual(records.map(({ id }) => id).sort());
  expect(audit[0]).toMatchObject({ action: 'reveal', ...note });
  expect(JSON.stringify(audit)).not.toContain('someone');
});

test('the pseudonym that a callee saw finds its record, and no other is opened', async () => {
  const from = invites['privasip1-aes'].get('From');
  expect((await reveal(domain, from, note)).caller).toBe(addressOf(callers['privasip1-aes']));
  const entries = (await listAudit(domain.db)).length;
  for (const wanted of [from.slice(0, 30), '~_', '%', 'minitrue.test']) {
    await expect(reveal(domain, wanted, note)).rejects.toThrow('No call record');
  }
  for (const reason of [' ', 'a\nb', 'x'.repeat(501)]) {
    await expect(reveal(domain, from, { ...note, reason })).rejects.toThrow('--reason');
  }
  expect(await listAudit(domain.db)).toHaveLength(entries);
});

test('a pseudonym that someone has copied into a call of their own opens neither record', async () => {
  const real = (await stored()).find(({ mode }) => mode === 'privasip2-ecies');
  const copy = {
    ...real,
    id: 'c0'.repeat(8),
    started: real.started + 1,
    caller: 'minitrue.test',
    callee: real.caller,
    sealed_caller: real.sealed_callee,
  };
  await domain.db.insertInto('call_records').values(copy).execute();
  const entries = (await listAudit(domain.db)).length;
  await expect(reveal(domain, real.caller, note)).rejects.toThrow(`${real.id}, ${copy.id}`);
  expect(await listAudit(domain.db)).toHaveLength(entries);
  await domain.db.deleteFrom('call_records').where('id', '=', copy.id).execute();
});

test('a retired key is kept as long as a record needs it, and both go after the retention time', async () => {
  const generations = new Generations(domain);
  const [{ id }] = await listRecords(domain, 1);
  await generations.rotate();
  await generations.rotate();
  ahead = OVERLAP_SECONDS;
  await eraseExpiredRecords(domain);
  expect(await generations.eraseRetired()).toBe(1);
  expect(await keyStates()).toEqual(['current', 'retired']);
  expect((await reveal(domain, id, note)).record.id).toBe(id);

  domain.config.records.retention_days = 1;
  expect(await listRecords(domain, 100)).toEqual([]);
  domain.config.records.retention_days = 365;
  ahead = 10 * DAY_SECONDS;
  await expect(reveal(domain, id, note)).rejects.toThrow('No call record');
  await eraseExpiredRecords(domain);
  await generations.eraseRetired();
  expect([await stored(), await keyStates()]).toEqual([[], ['current']]);
});

test('records stay when they are turned off, with a warning, until the operator erases them', async () => {
  await home.restart();
  home.document = await (await fetch(`${home.url}/.well-known/sotto.json`)).json();
  const phone = await home.phone();
  await home.ringBriefly(() => phone.call(phone));
  domain.config.records.enabled = false;
  await home.restart();
  expect(home.logs.join()).toContain('earlier ones stay');
  expect(await eraseAllRecords(domain, note)).toBe(1);
  expect([await stored(), (await listAudit(domain.db)).at(-1).action]).toEqual([[], 'erase']);
});
