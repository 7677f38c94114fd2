import { expect, test, vi } from 'vitest';
import type { Home } from './home.ts';
import { TicketCache } from './tickets.ts';

const credentials = { username: 'winston', realm: 'minitrue.org', password: 'secret' };

test('each ticket is given once, none near its expiry, and nothing when the home has none', async () => {
  const tickets = vi
    .fn<Home['tickets']>()
    .mockResolvedValueOnce({ id: 1, tickets: ['a', 'b'], expires: 1000 })
    .mockResolvedValueOnce({ id: 1, tickets: ['c', 'd'], expires: 1000 })
    .mockRejectedValue(new Error());
  const data = new TicketCache({ credentials, tickets });
  const taken = [];
  for (const now of [0, 0, 0, 990]) taken.push((await data.take(now))?.ticket);
  expect(taken).toEqual(['b', 'a', 'd', undefined]);
});
