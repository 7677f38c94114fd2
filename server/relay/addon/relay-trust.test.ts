import { describe, expect, test } from 'vitest';
import type { RelayNetwork, RelayNode } from './relay.ts';
import { eventually, login, party, start, type TestRelay, talk, unbuilt } from './testing/relays.ts';

const nodeOf = ({ config, publicKey, listening }: TestRelay, foreign?: RelayNode['foreign']): RelayNode => ({
  id: config.id,
  publicKey,
  address: listening.link[0],
  ...(foreign && { foreign }),
});

const row = (...relays: RelayNode[]): RelayNetwork => ({
  relays,
  links: relays.slice(1).map(({ id }, i) => ({ between: [relays[i].id, id], cost: 1 })),
});

const reached = (relay: TestRelay) => Object.keys(relay.stats().paths).sort();
const isLinked = (relay: TestRelay) => relay.stats().neighbours.every(({ up }) => up);

/** Waits until any news would have reached the relay: three more heartbeats from each of its neighbours. */
async function awaitHeartbeats(relay: TestRelay) {
  const { counters, neighbours } = relay.stats();
  const wanted = counters.heartbeats + 3 * neighbours.length;
  await eventually(() => expect(relay.stats().counters.heartbeats).toBeGreaterThanOrEqual(wanted));
}

/** far - near - border - other. The other domain has found out the whole graph, and honours no border. */
async function domains(foreign: RelayNode['foreign']) {
  const [far, near, border, other] = ['far', 'near', 'border', 'other'].map((id) => start(id));
  const ours = [far, near, border];
  const inside = ours.map((each) => nodeOf(each));
  for (const each of ours) each.update({ network: row(...inside, nodeOf(other, foreign)) });
  other.update({ network: row(...inside, nodeOf(other)) });
  await eventually(() => {
    expect([...ours, other].every(isLinked)).toBe(true);
    expect([far, border, other].map((each) => reached(each).length)).toEqual([3, 3, 3]);
  });
  return { far, near, border, other };
}

describe.skipIf(unbuilt)('with the addon', { timeout: 30_000 }, () => {
  test('a borrower reaches the exit that it is lent, and no relay behind it', async () => {
    const { other } = await domains('borrower');
    await party(other, login('border'));
    await expect(party(other, login('near'))).rejects.toMatchObject({ status: 500 });
  });

  test("a lender serves its borrower's relays, and reaches none of them", async () => {
    const { far, other } = await domains('lender');
    await talk(await party(far, login('other')), await party(other, login('other')));
    await expect(party(other, login('border'))).rejects.toMatchObject({ status: 500 });
  });

  test('another domain hears of no link that goes down', async () => {
    const { far, border, other } = await domains('lender');
    far.close();
    await eventually(() => expect(reached(border)).not.toContain('far'));
    await awaitHeartbeats(other);
    expect(reached(other)).toContain('far');
  });

  test('another domain cannot declare a link down', async () => {
    const { far, near, border, other } = await domains('lender');
    // Its own "near" has no link to "far", and says so.
    const double = start('near');
    const lie = row(nodeOf(far), nodeOf(double), nodeOf(other), nodeOf(border));
    for (const each of [double, other]) each.update({ network: lie });
    await eventually(() => expect(isLinked(other) && reached(other)).toEqual(['border', near.config.id]));
    await awaitHeartbeats(border);
    expect(reached(border)).toContain('far');
  });

  test('no path leads through another domain, even for want of another', async () => {
    const [one, other, two] = ['one', 'other', 'two'].map((id) => start(id));
    const network = row(nodeOf(one), nodeOf(other, 'lender'), nodeOf(two));
    for (const each of [one, other, two]) each.update({ network });
    await eventually(() => expect(isLinked(other) && reached(one)).toContain('other'));
    await awaitHeartbeats(one);
    expect(reached(one)).toEqual(['other']);
  });

  test('a third user of an exit cannot send into a call there', async () => {
    const relay = start('exit');
    const [a, b, third] = await Promise.all([1, 2, 3].map(() => party(relay, login('exit'))));
    await talk(a, b);
    await third.bind(a.relayed);
    third.send(Buffer.from('anyone there?'));
    await eventually(() => expect(relay.stats().dropped.peer).toBe(1));
    await talk(a, b);
  });
});
