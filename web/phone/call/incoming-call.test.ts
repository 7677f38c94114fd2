import { NameAddrHeader, URI } from 'sip.js';
import { expect, test } from 'vitest';
import { applyEdit } from '../../features/contacts/edits.ts';
import { entryOf } from '../../features/contacts/history.ts';
import { history } from '../../features/contacts/sections.ts';
import { readInvite } from './incoming-call.ts';

const read = (user: string, headers: Record<string, string>, domain = 'miniluv.org') =>
  readInvite({
    from: new NameAddrHeader(new URI('sip', user, domain), 'Big Brother', {}),
    getHeader: (name) => headers[name],
  });

test('a sealed caller has a domain and no name', () => {
  const { peer, mode } = read('~AhI0', { 'Sotto-Mode': 'privasip2-rsa', 'Sotto-Provenance': 'signed' });
  expect([peer, mode]).toEqual([{ domain: 'miniluv.org', verified: true }, 'privasip2-rsa']);
});

test('missing or contradictory headers claim the least', () => {
  expect(read('~AhI0', {})).toMatchObject({ mode: 'plain', peer: { verified: false } });
  expect(read('obrien', { 'Sotto-Mode': 'privasip2-rsa' })).toMatchObject({
    mode: 'plain',
    peer: { user: 'obrien' },
  });
});

test("no other spelling of a contact's name gets past their pin", () => {
  expect(read('Julia ', {}, 'miniluv.org.').peer).toMatchObject({ user: 'julia', domain: 'miniluv.org' });
  for (const user of ['julia\u200b', 'juli\u0430', 'julia@miniluv.org']) {
    expect(read(user, {}).peer.user).toBeUndefined();
  }
});

test('a host that is too long for a domain cannot crowd other calls out of the history', () => {
  const vault = {};
  const calls = [read('julia', {}), ...['x', 'y'].map((letter) => read('~AhI0', {}, letter.repeat(7000)))];
  for (const [id, call] of calls.entries())
    applyEdit(vault, { type: 'call', entry: entryOf(`${id}`, call, 0) });
  expect(history.of(vault).entries.map(({ id }) => id)).toEqual(['2', '1', '0']);
});
