import { createHmac } from 'node:crypto';
import type { AccessRelay, RelayGrant, RelayRequest } from '../../shared/api/home.ts';
import { RELAY_LIMITS } from '../../shared/base/limits.ts';
import { now } from '../base/clock.ts';
import { isPublicAddress } from '../base/network/address-guard.ts';
import { entryPrefixOf, prefixOfEntry } from '../base/network/channel-sources.ts';
import type { Domain } from '../home/domain.ts';
import type { Directory } from '../home/federation/directory.ts';
import { mayPlaceRelay, privateAddressOf } from '../home/federation/peer-addresses.ts';
import type { Peer } from '../home/federation/peers.ts';
import type { Assignment, Member, Plan } from '../home/relay-plan/model.ts';
import {
  type Exit,
  exitAt,
  neighboursOf,
  networkFor,
  ownExits,
  partsFor,
  planFor,
  routeTo,
} from '../home/relay-plan/topology.ts';
import type { Asker } from '../storage/state/quotas.ts';
import { mintTurnCredential } from './addon/relay.ts';
import { urlsOf } from './site.ts';

/** The addon's limits. */
const MAX_PERMITTED_PEERS = 256;
/** The part of an exit's allocations that may take its ports. The rest is for those that need none. */
const WITH_PORTS = 3 / 4;
/** A relay can link one holder's calls for this long. An allocation lasts three times as long. */
const PSEUDONYM_SECONDS = 4 * 3600;

export interface Applicant {
  asker: Asker;
  /** Whom the allocations count against, such as `user smith`. No relay learns it. */
  holder: string;
  /** Whether they reach only others at their exit, as a guest's do. */
  confined?: boolean;
}

/** What a home tells its devices, its relays and other domains about its relay network. */
export class RelayCoordinator {
  readonly #domain: Domain;
  readonly #directory: Directory;
  readonly #secret: string;
  /** Called when assignments have changed in a way that the next packets depend on. */
  onChange: () => Promise<void> = async () => {};

  constructor(domain: Domain, directory: Directory, secret: string) {
    this.#domain = domain;
    this.#directory = directory;
    this.#secret = secret;
  }

  /** For one party to one call. Neither who asks nor from where has a say in the route, but for the entry that they use. */
  async grant(
    { domain, offered, aliasKey }: RelayRequest,
    { asker, holder, confined }: Applicant,
  ): Promise<RelayGrant> {
    await this.#permitExitsOf(domain, asker);
    const plan = await this.#domain.relays.plan();
    const source = typeof asker === 'string' ? asker : asker.address;
    const prefix = entryPrefixOf(source);
    const entry = plan.members.find(({ name, entry }) => entry && prefixOfEntry(name) === prefix);
    // An entry that has just been removed has no relay, and no other may take its place.
    const route = prefix && !entry ? undefined : routeTo(planFor(plan, entry), domain);
    if (!route)
      return { access: [], ...(plan.members.every((member) => member.entry) && { relayless: true }) };
    const { exit } = route;
    const expires = now() + RELAY_LIMITS.credentialSeconds;
    // A caller cannot know what will answer. A callee who is called from the same exit needs no port there.
    const outside = !confined && (!offered || !isAt(exit, offered));
    const neighbours = neighboursOf(plan, exit.id);
    const access = route.access.map((relay): AccessRelay => {
      const common = {
        secret: this.#secretOf(relay.id),
        // An entry could ask for a link's grant itself, and would then know that link's guests by their pseudonym.
        member: this.#pseudonymOf(prefix ? source : holder, relay.id),
        expires,
      };
      const mint = (at: Exit, outside: boolean, aliasKey?: string) =>
        mintTurnCredential({
          ...common,
          exit: at.id,
          outside,
          aliasKey,
          poolSize: poolAt(plan, at, relay, outside),
        });
      return {
        urls: urlsOf(relay),
        probe: mint(exitAt(plan, relay), false),
        call: mint(exit, outside, aliasKey),
        path: relay.id === exit.id ? 'single' : neighbours.includes(relay.id) ? 'pair' : 'chain',
      };
    });
    return { access };
  }

  /** Stores a relay's report, and gives its assignment. */
  async sync(name: string, reaches: string[]): Promise<Assignment | undefined> {
    const { relays, config, db } = this.#domain;
    await relays.record(name, reaches);
    const plan = await relays.plan();
    const member = plan.members.find((candidate) => candidate.name === name);
    if (!member) return undefined;
    const { id, address, roles, ports, tls, entry } = member;
    const ofPeers = await db.selectFrom('relay_permits').select('exits').orderBy('domain').execute();
    const permitted = new Set<string>([
      ...config.relay.permitted_peers,
      ...ofPeers.flatMap(({ exits }) => JSON.parse(exits)),
    ]);
    return {
      version: 1,
      site: { address, roles, ports, ...(tls && { tls }), ...(entry && { entry }) },
      network: networkFor(plan, id),
      secret: this.#secretOf(id),
      permittedPeers: roles.includes('exit') ? [...permitted].slice(0, MAX_PERMITTED_PEERS) : [],
    };
  }

  /** For the domain document: the addresses that other domains find in this one's offers anyway. */
  async exits(): Promise<string[]> {
    return [...new Set(ownExits(await this.#domain.relays.plan()).map(({ address }) => address))].sort();
  }

  #secretOf(relay: string): string {
    return createHmac('sha256', this.#secret).update(`sotto turn 1 ${relay}`).digest('base64url');
  }

  #pseudonymOf(holder: string, relay: string): string {
    const period = Math.floor(now() / PSEUDONYM_SECONDS);
    return createHmac('sha256', this.#secret)
      .update(`sotto holder 1 ${relay} ${period} ${holder}`)
      .digest('hex');
  }

  /**
   * A public exit needs no permission, and gets none: it must answer STUN like any other peer. Permissions are
   * stored, because a relay may ask another node for them than the caller did.
   */
  async #permitExitsOf(domain: string, asker: Asker): Promise<void> {
    const peer = await this.#domain.peers.get(domain);
    const permitted = peer && (await this.#privateExitsOf(peer, asker));
    if (!permitted) return;
    const { db } = this.#domain;
    const exits = JSON.stringify(permitted);
    const stored = await db
      .selectFrom('relay_permits')
      .select('exits')
      .where('domain', '=', domain)
      .executeTakeFirst();
    if (exits === (stored?.exits ?? '[]')) return;
    await db
      .insertInto('relay_permits')
      .values({ domain, exits })
      .onConflict((conflict) => conflict.column('domain').doUpdateSet({ exits }))
      .execute();
    await this.onChange();
  }

  /** Nothing while the peer's document cannot be had. */
  async #privateExitsOf(peer: Peer, asker: Asker): Promise<string[] | undefined> {
    const server = await privateAddressOf(peer);
    if (!server) return [];
    const listing = await this.#directory.lookUp(peer.domain, asker);
    return (
      listing &&
      (listing.document.exits ?? []).filter((exit) => !isPublicAddress(exit) && mayPlaceRelay(server, exit))
    );
  }
}

/**
 * What one access relay may take of an exit. All the pools together fit, so the exit never has to refuse one user
 * because of another, whom only the access relay could make give way.
 */
function poolAt(plan: Plan, exit: Exit, access: Member, outside: boolean): number {
  const { media } = exit;
  const ports = Math.min(media.last - media.first + 1, RELAY_LIMITS.allocations * WITH_PORTS);
  return Math.max(
    1,
    Math.floor((outside ? ports : RELAY_LIMITS.allocations - ports) / partsFor(plan, exit, access)),
  );
}

const isAt = ({ address, media }: Exit, offered: NonNullable<RelayRequest['offered']>) =>
  offered.address === address && offered.port >= media.first && offered.port <= media.last;
