import { beforeAll, expect, test } from 'vitest';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { onBothDatabases } from '../../testing/stores.ts';

const SIZE = ACCOUNT_LIMITS.usersPerPage;
const PROLES = Array.from({ length: SIZE + 1 }, (_, index) => `prole${100 + index}`);

onBothDatabases((open) => {
  let accounts;
  beforeAll(async () => {
    const domain = await open();
    accounts = domain.accounts;
    await accounts.addAll([...PROLES, 'smith', 'goldsmith', 'o_b', 'oxb', '+4420']);
    await domain.devices.addPhone('smith');
    await domain.devices.addPhone('smith');
  });

  test.each([
    [' SMI ', ['goldsmith', 'smith']],
    ['+44', ['+4420']],
    ['o_b', ['o_b']],
    ['_', ['o_b']],
    [' Smith@Minitrue.org ', ['smith']],
    ['sip:smith@minitrue.org', ['smith']],
    ...['minitrue', '.org', '@', 'smith@miniluv.org', '%', 'o%b', '!', '\\', "'", '\0'].map((text) => [
      text,
      [],
    ]),
  ])('a search for %j finds %j', async (search, names) => {
    const { users, matches } = await accounts.search({ search, page: 0 });
    expect(users.map(({ address }) => address.split('@')[0])).toEqual(names);
    expect(matches).toBe(names.length);
  });

  test('the pages together are the whole list', async () => {
    const [first, second] = await Promise.all([0, 1].map((page) => accounts.search({ search: '', page })));
    expect(first.users).toHaveLength(SIZE);
    expect([...first.users, ...second.users]).toEqual(await accounts.list());
    expect(second.users).toContainEqual({ address: 'smith@minitrue.org', state: 'invited', devices: 2 });
  });

  test('a page past the end gives the last one', async () => {
    expect(await accounts.search({ search: 'prole', page: Number.MAX_SAFE_INTEGER })).toEqual({
      users: [{ address: `${PROLES.at(-1)}@minitrue.org`, state: 'invited', devices: 0 }],
      page: 1,
      pages: 2,
      matches: SIZE + 1,
    });
  });
});
