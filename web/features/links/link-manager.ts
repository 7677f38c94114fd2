import type { Address } from '../../../shared/base/address.ts';
import { countedUp } from '../../../shared/base/counting.ts';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { createAccountKeys, sameKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holdings, LineUpdate } from '../../../shared/links/api.ts';
import { sealCard } from '../../../shared/links/card.ts';
import {
  type JoinCode,
  type Newcomer,
  newJoinSecret,
  sealJoinRequest,
  ticketOf,
} from '../../../shared/links/join-code.ts';
import { foundLine, type OwnedLine, sealLine } from '../../../shared/links/line.ts';
import { type OwnersPage, openPage, sealPage } from '../../../shared/links/page.ts';
import {
  type Member,
  type Roster,
  withMember,
  withNewKey,
  withoutMember,
} from '../../../shared/links/roster.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import type { Keyring } from '../../phone/home/home.ts';
import { contactOf, hasChanged } from '../../phone/keys/contacts.ts';
import type { LinkApi } from './api.ts';
import { candidatesFor, type LineView, type LinkView, type Overview, overviewOf } from './overview.ts';
import { cardsDue, withRenewed } from './renewals.ts';
import { joinedLines, ONLY_ASKED, ownLinks } from './sections.ts';

type Answers = Pick<LineUpdate, 'approved' | 'refused'>;

/**
 * An account's call links and shared lines. Views read `overview` and call the methods. Changes take turns,
 * each begins from what the home has now, and each ends by reading it again.
 */
export class LinkManager {
  /** Is awaited after each change, so that a new link takes messages by the time that it is shown. */
  onChanged: () => Promise<void> = async () => {};
  readonly self: Address;
  readonly #api: LinkApi;
  readonly #keyring: Keyring;
  readonly #listeners = new Set<() => void>();
  #overview: Overview | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(self: Address, api: LinkApi, keyring: Keyring) {
    this.self = self;
    this.#api = api;
    this.#keyring = keyring;
  }

  /** Missing until the first `refresh`. */
  get overview(): Overview | undefined {
    return this.#overview;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  refresh(): Promise<void> {
    return this.#inTurn(async () => {});
  }

  /** Gives the alias. The link has keys of its own, so nothing in it leads to the account or to another link. */
  addLink(label: string, greeting: string, seconds?: number): Promise<string> {
    return this.#change(async () => {
      const keys = await createAccountKeys();
      const { alias } = await this.#api.add({ card: await sealCard(keys, greeting), seconds });
      const keep = this.#keyring.update((vault) => void ownLinks.of(vault).unshift({ alias, label, keys }));
      return this.#keeping(alias, keep);
    });
  }

  addLineLink(id: string, label: string, seconds?: number): Promise<string> {
    return this.#change(async () => {
      const { alias } = await this.#api.add({ line: id, seconds });
      const keep = this.#edit(id, (roster) => ({ ...roster, links: [{ alias, label }, ...roster.links] }));
      return this.#keeping(alias, keep);
    });
  }

  async pause(alias: string, paused: boolean, seconds?: number): Promise<void> {
    await this.#change(() => this.#api.pause(alias, paused, seconds));
  }

  async pageOf(link: LinkView): Promise<OwnersPage> {
    const { page } = await this.#api.page(link.alias);
    return page ? openPage(page, link) : { text: '' };
  }

  async setPage({ alias, keys }: LinkView, page: OwnersPage): Promise<void> {
    await this.#api.setPage(alias, await sealPage(keys, alias, page));
  }

  /** This tells the home the link's pin. */
  publish({ alias, pin }: LinkView, name: string): Promise<void> {
    return this.#change(async () => void (await this.#api.publish(alias, name, pin)));
  }

  withdraw({ alias }: LinkView): Promise<void> {
    return this.#change(async () => void (await this.#api.withdraw(alias)));
  }

  /** `id` is its line's, if it has one. Without its entry a link rings nobody, unless the home shows an old roster. */
  revoke({ alias, stored }: LinkView, id?: string): Promise<void> {
    const others = <T extends { alias: string }>(links: T[]) => links.filter((link) => link.alias !== alias);
    return this.#change(async () => {
      // The home keeps a link that has expired for as long as it has messages.
      await this.#api.revoke(alias).catch((error) => {
        if (stored || failureOf(error).code !== 'link_unknown') throw error;
      });
      await (id
        ? this.#edit(id, (roster) => ({ ...roster, links: others(roster.links) }))
        : this.#keyring.update((vault) => ownLinks.set(vault, others(ownLinks.of(vault)))));
    });
  }

  addLine(name: string, greeting: string): Promise<void> {
    return this.#change(async () => {
      const { keys } = await this.#keyring.read();
      await this.#save(await foundLine({ user: this.self.user, keys }, { name, greeting }), 0);
    });
  }

  invite(id: string, user: string, owner: boolean): Promise<void> {
    return this.#change(() =>
      this.#edit(id, async (roster, { line }) => {
        const known = candidatesFor(line, this.self, await this.#keyring.read()).find(
          (one) => one.user === user,
        );
        if (!known) throw new Failure('line_conflict');
        return withMember(roster, { user, keys: known.keys, owner });
      }),
    );
  }

  rename(id: string, names: Pick<Roster, 'name' | 'greeting'>): Promise<void> {
    return this.#change(() => this.#edit(id, (roster) => ({ ...roster, ...names })));
  }

  promote(id: string, user: string): Promise<void> {
    const promoted = (member: Member) => (member.user === user ? { ...member, owner: true } : member);
    return this.#change(() =>
      this.#edit(id, (roster) => ({ ...roster, members: roster.members.map(promoted) })),
    );
  }

  /** Makes a join code, or withdraws it together with the requests that wait. */
  setJoinCode(id: string, on: boolean): Promise<void> {
    const joinSecret = on ? newJoinSecret() : undefined;
    return this.#change(() => this.#edit(id, (roster) => ({ ...roster, joinSecret })));
  }

  /** The vault notes the person's consent first. Without that, what the home lists is only an invitation. */
  askToJoin(code: JoinCode): Promise<void> {
    return this.#change(async () => {
      const { keys } = await this.#note(code.id, ONLY_ASKED);
      const request = await sealJoinRequest(code, { user: this.self.user, keys: keys.public });
      await this.#api.join(code.id, await ticketOf(code.secret), request).catch(async (error) => {
        if (failureOf(error).code === 'server_unreachable') throw error;
        await this.#forgetAsking(code.id);
        throw failureOf(error).code === 'link_unknown' ? new Failure('join_code_unknown') : error;
      });
    });
  }

  /** For requests to join that were turned down. */
  forgetRefusals(): Promise<unknown> {
    return this.#change(() => this.#forgetAsking(...(this.#overview?.refused ?? [])));
  }

  /** It admits the keys that the owner was shown, and turns down the other requests in `view`. */
  approve({ line, stored }: LineView, newcomers: Newcomer[]): Promise<void> {
    const approved = newcomers.map(({ user }) => user);
    const refused = stored.requests.map(({ user }) => user).filter((user) => !approved.includes(user));
    async function admit(before: Roster) {
      let roster = before;
      for (const { user, keys } of newcomers) {
        const isListed = roster.members.some((one) => one.user === user && sameKeys(one.keys, keys));
        if (!isListed) roster = await withMember(roster, { user, keys, owner: false });
      }
      return roster;
    }
    return this.#change(() => this.#edit(line.id, admit, { approved, refused }));
  }

  remove(id: string, user: string): Promise<void> {
    return this.#change(() => this.#edit(id, (roster) => withoutMember(roster, user)));
  }

  /**
   * The way on from a stale roster: only the members that an owner has `kept` get the new key. One whose pinned
   * keys have changed since must be invited again, because the roster's may be a thief's.
   */
  review({ line, stored }: LineView, kept: string[]): Promise<void> {
    return this.#change(async () => {
      const vault = await this.#keyring.read();
      const edition = joinedLines.of(vault)[line.id] ?? 0;
      const members = line.roster.members.filter(({ user, keys }) => {
        if (user === this.self.user) return true;
        const address = { ...this.self, user };
        return kept.includes(user) && !hasChanged(contactOf(vault, address), { address, keys });
      });
      const roster = await withNewKey({ ...line.roster, members, edition, joinSecret: undefined });
      await this.#save({ ...(line as OwnedLine), roster }, stored.revision);
    });
  }

  /** Something that an owner signed names this edition of the line's roster, so an earlier one is stale. */
  heardOf(id: string, edition: number): Promise<unknown> {
    return this.#inTurn(() => this.#note(id, edition));
  }

  /** The first time, this accepts the invitation. */
  setDuty({ line, joined }: LineView, on: boolean, seconds?: number): Promise<void> {
    return this.#change(async () => {
      if (!joined) await this.#note(line.id, line.roster.edition);
      await this.#api.stand(line.id, on ? 'on_duty' : 'off_duty', seconds);
    });
  }

  /** With `forAll`, an owner deletes the line and its links. */
  leave(id: string, forAll = false): Promise<void> {
    return this.#change(async () => {
      await (forAll ? this.#api.close(id) : this.#api.stand(id, 'left'));
      await this.#keyring.update((vault) => void delete joinedLines.of(vault)[id]);
    });
  }

  #change<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(work).finally(() => this.onChanged());
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work).finally(() => this.#load());
    this.#turn = Promise.allSettled([done]);
    return done;
  }

  async #load(mayRenew = true): Promise<Overview> {
    // The vault first: read later, it could name an edition that another device wrote meanwhile.
    const vault = await this.#keyring.sync();
    const holdings = await this.#api.holdings();
    const overview = await overviewOf(this.self, vault, holdings);
    if (mayRenew && (await this.#followRenewals(overview, holdings, vault))) return this.#load(false);
    for (const { line, joined } of overview.lines) {
      const isNews = line.roster.edition > (joinedLines.of(vault)[line.id] ?? 0);
      if (joined && isNews) await this.#note(line.id, line.roster.edition);
    }
    this.#overview = overview;
    for (const listener of this.#listeners) listener();
    return overview;
  }

  /** Gives true if a card or a roster had to change. If that fails, the next load tries again. */
  async #followRenewals({ lines }: Overview, { links }: Holdings, vault: VaultContents): Promise<boolean> {
    let cards = await cardsDue(vault, links);
    // Another browser may have renewed the keys since the vault was read. Its cards must stay.
    if (cards.length > 0) cards = await cardsDue(await this.#keyring.sync(), links);
    await Promise.allSettled(cards.map(([alias, card]) => this.#api.setCard(alias, card)));
    const due = lines.filter(({ renewed }) => renewed);
    for (const { line, stored, renewed = [] } of due) {
      for (const holder of renewed) if (contactOf(vault, holder.address)) await this.#keyring.pin({ holder });
      const roster = await withRenewed(line, renewed, this.self, vault);
      await Promise.allSettled([this.#save({ ...(line as OwnedLine), roster }, stored.revision)]);
    }
    return cards.length + due.length > 0;
  }

  async #edit(
    id: string,
    change: (roster: Roster, view: LineView) => Roster | Promise<Roster>,
    answers?: Answers,
  ): Promise<void> {
    const view = (await this.#load()).lines.find(({ line }) => line.id === id);
    if (!view?.line.signing) throw new Failure('link_unknown');
    if (view.stale) throw new Failure('line_stale');
    const roster = await change(view.line.roster, view);
    if (roster.members.length > LINK_LIMITS.members || roster.links.length > LINK_LIMITS.links) {
      throw new Failure('limit_reached');
    }
    await this.#save({ ...(view.line as OwnedLine), roster }, view.stored.revision, answers);
  }

  async #save(line: OwnedLine, revision: number, answers?: Answers): Promise<void> {
    const edition = countedUp(line.roster.edition);
    const sealed = await sealLine({ ...line, roster: { ...line.roster, edition } }, revision);
    await this.#api.write({ ...sealed, ...answers });
    await this.#note(line.id, edition);
  }

  #forgetAsking(...ids: string[]): Promise<unknown> {
    return this.#keyring.update((vault) => {
      const lines = joinedLines.of(vault);
      for (const id of ids) if (lines[id] === ONLY_ASKED) delete lines[id];
    });
  }

  #note(id: string, edition: number): Promise<VaultContents> {
    return this.#keyring.update((vault) => {
      const lines = joinedLines.of(vault);
      lines[id] = Math.max(edition, lines[id] ?? 0);
    });
  }

  /** An alias that nothing lists could not be revoked, and would count against the limit. */
  async #keeping(alias: string, kept: Promise<unknown>): Promise<string> {
    await kept.catch(async (error) => {
      await Promise.allSettled([this.#api.revoke(alias)]);
      throw error;
    });
    return alias;
  }
}
