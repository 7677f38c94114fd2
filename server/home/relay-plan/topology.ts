/** What follows from a plan: each relay's view of the network, and the exit of a call. Pure functions. */
import { sha256 } from '../../base/hashes.ts';
import type { Assignment, Member, Offer, Plan, Share, Site, Terms } from './model.ts';
import { idOf, tagOf } from './model.ts';

/** The same for all, so that a domain's own links decide by which of them it reaches a shared exit. */
const SHARED_LINK_COST = 65_535;

type Network = Assignment['network'];
type Node = Network['relays'][number];

export interface Exit {
  id: string;
  address: string;
  media: Site['ports']['media'];
  /** This domain may use one in so many of its ports and sessions. */
  parts: number;
}

const linkAddress = ({ address, ports }: Member) => ({ host: address, port: ports.link });
const named = ({ members }: Plan, terms: Terms) =>
  members.filter(({ name }) => ('exit' in terms ? [terms.exit] : terms.through).includes(name));

/** Holds only the relays that will be the other domain's neighbours. */
export function offerOf(plan: Plan, terms: Terms): Offer | undefined {
  const head = { version: 1, longestPath: plan.longestPath } as const;
  const relays = named(plan, terms);
  const neighbour = (relay: Member) => ({ publicKey: relay.publicKey, address: linkAddress(relay) });
  if (!relays[0]) return undefined;
  return 'exit' in terms
    ? {
        ...head,
        exit: {
          ...neighbour(relays[0]),
          media: relays[0].ports.media,
          borrowers: borrowersOf(plan, relays[0]),
        },
      }
    : { ...head, through: relays.map(neighbour) };
}

export const relaysIn = (offer: Offer) =>
  ('exit' in offer ? [offer.exit] : offer.through).map(({ publicKey, address }) => ({
    id: idOf(publicKey),
    publicKey,
    address,
    foreign: 'exit' in offer ? ('lender' as const) : ('borrower' as const),
  }));

const tagsIn = ({ members }: Plan) => new Set(members.map(({ id }) => tagOf(id)));

export function stateOf(
  plan: Plan,
  { ours, theirs }: Share,
  ourTags = tagsIn(plan),
): 'waiting' | 'conflict' | 'agreed' {
  if (!theirs || named(plan, ours).length === 0) return 'waiting';
  const fits = 'exit' in ours !== 'exit' in theirs && theirs.longestPath === plan.longestPath;
  const claimsOurs = relaysIn(theirs).some(({ id }) => ourTags.has(tagOf(id)));
  return fits && !claimsOurs ? 'agreed' : 'conflict';
}

const agreed = (plan: Plan, ourTags = tagsIn(plan)) =>
  plan.shares.filter(
    (share): share is Share & { theirs: Offer } => stateOf(plan, share, ourTags) === 'agreed',
  );

/** How many relays of other domains lead to an exit. They get half of it, in equal parts, as `exit.rs` enforces. */
const borrowersOf = (plan: Plan, { name }: Member): number =>
  agreed(plan).flatMap(({ ours, theirs }) => ('exit' in ours && ours.exit === name ? relaysIn(theirs) : []))
    .length + entriesAt(plan, name).length;

/** An entry is another organisation's, so it borrows the exits that it is linked to. */
const entriesAt = ({ members, links }: Plan, exit: string): Member[] =>
  members.filter(
    ({ name, entry }) =>
      entry && links.some(({ between }) => between.includes(name) && between.includes(exit)),
  );

/** The part of an exit that one access relay may take is one in so many. */
export function partsFor(plan: Plan, exit: Exit, access: Member): number {
  const own = plan.members.filter(({ roles, entry }) => roles.includes('access') && !entry).length;
  const lender = access.entry && plan.members.find(({ id }) => id === exit.id && id !== access.id);
  return exit.parts * Math.max(1, lender ? borrowersOf(plan, lender) : own);
}

/** The plan for a client that comes through `entry`, or through none. The access relays that are not for it count as silent. */
export const planFor = (plan: Plan, entry?: Member): Plan => ({
  ...plan,
  members: plan.members.map((member) =>
    (entry ? member.id === entry.id : !member.entry) ? member : { ...member, silent: true },
  ),
});

export function exitAt(plan: Plan, relay: Member): Exit {
  const { id, address, ports } = relay;
  return { id, address, media: ports.media, parts: borrowersOf(plan, relay) > 0 ? 2 : 1 };
}

/** The network as the relay `self` is told it: with no address but its neighbours'. */
export function networkFor(plan: Plan, self: string): Network {
  const nodes = new Map<string, Node>(
    plan.members.map((relay) => [
      relay.id,
      {
        id: relay.id,
        publicKey: relay.publicKey,
        address: linkAddress(relay),
        ...(relay.entry && { foreign: 'borrower' }),
      },
    ]),
  );
  const links = new Map<string, Network['links'][number]>();
  const link = (a: string, b: string, cost: number) => links.set(`${a} ${b}`, { between: [a, b], cost });
  const ids = new Map(plan.members.map(({ name, id }) => [name, id]));
  for (const { between, cost } of plan.links) {
    const [a, b] = between.map((name) => ids.get(name));
    if (a && b) link(a, b, cost);
  }
  const tags = tagsIn(plan);
  for (const { ours, theirs } of agreed(plan, tags)) {
    for (const node of relaysIn(theirs)) {
      const tag = tagOf(node.id);
      if (!tags.has(tag)) nodes.set(node.id, node);
      tags.add(tag);
      if (!nodes.has(node.id)) continue;
      for (const { id } of named(plan, ours)) link(id, node.id, SHARED_LINK_COST);
    }
  }
  const near = new Set([...links.values()].flatMap(({ between }) => (between.includes(self) ? between : [])));
  return {
    relays: [...nodes.values()].map(({ address, ...node }) =>
      near.has(node.id) ? { ...node, address } : node,
    ),
    links: [...links.values()],
    longestPath: plan.longestPath,
  };
}

/** An exit that is an access relay too shows where its users connect, so it serves only if there is no other. */
export function ownExits(plan: Plan): Exit[] {
  const exits = plan.members.filter(({ roles }) => roles.includes('exit'));
  const dedicated = exits.filter(({ roles }) => !roles.includes('access'));
  return (dedicated.length > 0 ? dedicated : exits).map((relay) => exitAt(plan, relay));
}

function sharedExit(plan: Plan, domain: string): Exit[] {
  const share = agreed(plan).find((candidate) => candidate.domain === domain);
  if (!share) return [];
  if (!('exit' in share.theirs)) return named(plan, share.ours).map((relay) => exitAt(plan, relay));
  const { publicKey, address, media, borrowers } = share.theirs.exit;
  return [{ id: idOf(publicKey), address: address.host, media, parts: 2 * (borrowers || 1) }];
}

/**
 * A relay that dies cannot say so, and its last report stands. But links work both ways or not at all. So a relay is
 * probably dead if all those that it claims to reach say that they do not reach it.
 */
function withoutDead(members: Member[]): Member[] {
  const reports = new Map(members.map(({ id, reaches }) => [id, reaches]));
  return members.filter(
    ({ id, reaches }) =>
      reaches.some((other) => reports.get(other)?.includes(id)) ||
      !reaches.some((other) => reports.has(other)),
  );
}

/**
 * The exit for calls with `domain`, and the access relays that reach it. Nothing about a user goes in: it is
 * the shared exit or else, by rendezvous hashing, the first of this domain's own that is up.
 */
export function routeTo(plan: Plan, domain: string): { exit: Exit; access: Member[] } | undefined {
  const rank = ({ id }: Exit) => sha256(`${id} ${domain}`);
  const own = ownExits(plan).sort((a, b) => rank(a).localeCompare(rank(b)));
  const exits = [...sharedExit(plan, domain), ...own];
  const through = (members: Member[]) =>
    exits
      .map((exit) => ({
        exit,
        access: members.filter(
          ({ id, roles, reaches, silent }) =>
            !silent && roles.includes('access') && [id, ...reaches].includes(exit.id),
        ),
      }))
      .find(({ access }) => access.length > 0);
  // A relay that has just come up looks dead too, until the others have reported.
  return through(withoutDead(plan.members)) ?? through(plan.members);
}

export const neighboursOf = (plan: Plan, id: string): string[] =>
  networkFor(plan, id).links.flatMap(({ between: [a, b] }) => (a === id ? b : b === id ? a : []));
