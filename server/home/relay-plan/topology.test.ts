import { isIP } from 'node:net';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { Role } from '../../base/config/values.ts';
import { generateRelayKey } from '../../relay/addon/relay.ts';
import { mayPlaceRelay, privateAddressOf } from '../federation/peer-addresses.ts';
import { idOf, type Member, offer, type Plan } from './model.ts';
import { networkFor, offerOf, routeTo, stateOf } from './topology.ts';

vi.mock('node:dns/promises', () => ({
  lookup: async (host: string) => [{ address: isIP(host) ? host : '127.0.0.1', family: 4 }],
}));

let hosts = 0;
function member(name: string, ...roles: Role[]): Member {
  const { publicKey } = generateRelayKey();
  const ports = { turn: 3478, link: 3479, media: { first: 16_384, last: 16_639 } };
  return { name, roles, publicKey, id: idOf(publicKey), address: `192.0.2.${++hosts}`, ports, reaches: [] };
}

/** The relays in a row, each reaching all the others. */
function row(...members: Member[]): Plan {
  for (const each of members) each.reaches = members.map(({ id }) => id);
  const links = members
    .slice(1)
    .map(({ name }, i) => ({ between: [members[i].name, name] as [string, string], cost: 1 }));
  return { members, links, shares: [], longestPath: 4 };
}

function sharing() {
  const lender = row(member('access', 'access'), member('middle'), member('exit', 'exit'));
  const borrower = row(member('access', 'access'), member('middle'), member('own', 'exit'));
  const [lent, through] = [{ exit: 'exit' }, { through: ['middle'] }];
  lender.shares = [{ domain: 'b.test', ours: lent, theirs: offerOf(borrower, through) }];
  borrower.shares = [{ domain: 'a.test', ours: through, theirs: offerOf(lender, lent) }];
  borrower.members[0].reaches.push(lender.members[2].id);
  return { lender, borrower };
}

test("a relay is told its neighbours' addresses, and no others or names", () => {
  const { lender, borrower } = sharing();
  const [access, middle, exit] = lender.members;
  const told = JSON.stringify(networkFor(lender, exit.id));
  const knows = ({ address }: Member) => told.includes(`"${address}"`);
  expect([...lender.members, ...borrower.members].filter(knows)).toEqual([middle, exit, borrower.members[1]]);
  expect(told).not.toContain(access.name);
  expect(told).not.toContain(borrower.members[0].id);
});

test("another domain's relays are marked with their part", () => {
  const { lender, borrower } = sharing();
  const marks = (plan: Plan) => networkFor(plan, plan.members[0].id).relays.map(({ foreign }) => foreign);
  expect(marks(lender)).toEqual([undefined, undefined, undefined, 'borrower']);
  expect(marks(borrower)).toEqual([undefined, undefined, undefined, 'lender']);
});

test('two domains that share an exit both choose it, for each other only', () => {
  const { lender, borrower } = sharing();
  expect(routeTo(lender, 'b.test').exit).toEqual(routeTo(borrower, 'a.test').exit);
  expect(routeTo(borrower, 'c.test').exit.id).toBe(borrower.members[2].id);
});

test('a share needs both halves, and halves that fit', () => {
  const { lender, borrower } = sharing();
  const stateWith = (theirs) => stateOf(borrower, { ...borrower.shares[0], theirs });
  const { theirs } = borrower.shares[0];
  expect(stateWith(theirs)).toBe('agreed');
  expect(stateWith(undefined)).toBe('waiting');
  expect(stateWith({ ...theirs, longestPath: 5 })).toBe('conflict');
  expect(stateWith(offerOf(lender, { through: ['middle'] }))).toBe('conflict');
  expect(stateWith(offerOf(borrower, { exit: 'own' })), 'it claims one of our relays').toBe('conflict');
});

test('the exit depends on the domain alone, and removing another exit does not move it', () => {
  const plan = row(
    member('near', 'access'),
    member('far', 'access'),
    ...[1, 2, 3].map((i) => member(`exit${i}`, 'exit')),
  );
  const property = fc.property(
    fc.domain(),
    fc.shuffledSubarray(plan.members, { minLength: 5 }),
    (domain, members) => {
      const { exit } = routeTo(plan, domain);
      const other = members.find(({ id, roles }) => roles.includes('exit') && id !== exit.id);
      expect(routeTo({ ...plan, members: members.filter((each) => each !== other) }, domain).exit).toEqual(
        exit,
      );
    },
  );
  fc.assert(property, { seed: 1984 });
});

test('when the only dedicated exit is down, calls do not fall back to an exit that shows the access relay', () => {
  const plan = row(member('home', 'access', 'exit'), member('exit', 'exit'));
  expect(routeTo(plan, 'a.test').exit.id).toBe(plan.members[1].id);
  plan.members[0].reaches = [];
  expect(routeTo(plan, 'a.test')).toBeUndefined();
});

/** The others report that they have lost it. Its own last report stands. */
function kill({ members }: Plan, dead: Member) {
  for (const each of members) if (each !== dead) each.reaches = each.reaches.filter((id) => id !== dead.id);
}
const withoutSelves = (plan: Plan): Plan => ({
  ...plan,
  members: plan.members.map((each) => ({ ...each, reaches: each.reaches.filter((id) => id !== each.id) })),
});
const namesOf = (plan: Plan) => routeTo(plan, 'a.test').access.map(({ name }) => name);

test('an access relay that all the others have lost is not offered, unless there is no other', () => {
  const plan = withoutSelves(row(member('one', 'access'), member('two', 'access'), member('exit', 'exit')));
  const [one, two] = plan.members;
  two.reaches = two.reaches.filter((id) => id !== one.id);
  expect(namesOf(plan), "one relay's word is not enough").toEqual(['one', 'two']);
  kill(plan, one);
  expect(namesOf(plan)).toEqual(['two']);
  expect(namesOf({ ...plan, members: plan.members.filter((each) => each !== two) })).toEqual(['one']);
});

test('a dead relay that is access and exit at once does not stay the exit', () => {
  const plan = withoutSelves(row(member('one', 'access', 'exit'), member('two', 'access', 'exit')));
  const { exit } = routeTo(plan, 'a.test');
  const [dead, alive] = plan.members[0].id === exit.id ? plan.members : plan.members.toReversed();
  kill(plan, dead);
  expect(routeTo(plan, 'a.test')).toMatchObject({ exit: { id: alive.id }, access: [alive] });
});

test('an offer with a key that gives no shared secret is refused', () => {
  const good = offerOf(row(member('middle')), { through: ['middle'] });
  expect(offer.safeParse(good).success).toBe(true);
  const through = [{ publicKey: 'A'.repeat(43), address: { host: '192.0.2.1', port: 1 } }];
  expect(offer.safeParse({ ...good, through }).success).toBe(false);
});

test.each([
  ['127.0.0.1', '127.0.0.13', true],
  ['127.0.0.1', '192.168.1.2', true],
  ['10.0.0.1', '10.0.0.2', true],
  ['10.0.0.1', '127.0.0.1', false],
  ['10.0.0.1', '169.254.0.1', false],
  ['127.0.0.1', '224.0.0.1', false],
  ['127.0.0.1', '0.0.0.0', false],
  ['1.2.3.4', '1.2.3.5', true],
  ['1.2.3.4', '10.0.0.1', false],
  ['1.2.3.4', '::ffff:10.0.0.1', false],
  ['1.2.3.4', 'fd00::1', false],
])('a peer at %s may place a relay at %s: %s', (server, relay, allowed) => {
  expect(mayPlaceRelay(server, relay)).toBe(allowed);
});

test.each([
  ['https://10.0.0.1', '10.0.0.1'],
  ['https://[fd00::1]', 'fd00::1'],
  ['https://sotto.internal', '127.0.0.1'],
  ['https://1.2.3.4', undefined],
  ['https://miniluv.org', undefined],
])('a peer at %s, whose name it may point at loopback, is inside at %s', async (url, address) => {
  expect(await privateAddressOf({ url })).toBe(address);
  expect(mayPlaceRelay(address, '10.0.0.2')).toBe(address !== undefined);
});
