/** One link's or line's keys for messages, as a reader holds them. */
import type { AccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { keysOf } from '../../../shared/links/line.ts';
import type { Member } from '../../../shared/links/roster.ts';
import { type Entry, type Grant, mailboxOf, type StoredMailbox } from '../../../shared/messages/api.ts';
import {
  openGrant,
  openReaderKey,
  publish,
  sealGrant,
  weeklyPairOf,
} from '../../../shared/messages/grants.ts';
import { type Head, openHead } from '../../../shared/messages/head.ts';
import type { HybridPair } from '../../../shared/messages/hybrid.ts';
import { type Note, openNote } from '../../../shared/messages/note.ts';
import { renewed, type Secrets, secretAt, secretsFor } from '../../../shared/messages/secrets.ts';
import { Failure } from '../../base/failure.ts';
import type { LinkView, Overview } from '../links/overview.ts';
import type { InboxApi } from './api.ts';

/** What the vault or a roster says of a mailbox. The home cannot change any of it. */
export interface Holder {
  id: string;
  /** The line's id and name, if it is one. */
  line?: string;
  name?: string;
  /** Only an owner's have the private signing key. */
  keys: AccountKeys;
  members: Pick<Member, 'user' | 'keys'>[];
  edition: number;
  isStale: boolean;
  links: LinkView[];
}

export function holdersIn({ links, lines }: Overview, self: Holder['members'][number]): Holder[] {
  const personal = links.map((link) => ({
    id: mailboxOf(link),
    keys: link.keys,
    members: [self],
    edition: 0,
    isStale: false,
    links: [link],
  }));
  const shared = lines
    .filter(({ joined }) => joined)
    .map(({ line, stale, links }) => ({
      id: mailboxOf({ line: line.id }),
      line: line.id,
      name: line.roster.name,
      keys: keysOf(line)[0] as AccountKeys,
      members: line.roster.members,
      edition: line.roster.edition,
      isStale: stale,
      links,
    }));
  return [...personal, ...shared];
}

type Held = { signed: string; secrets: Secrets };

export class Mailbox {
  readonly holder: Holder;
  readonly stored: StoredMailbox;
  readonly #held: Held | undefined;
  /** By their week's secret. */
  readonly #pairs = new Map<string, Promise<HybridPair>>();

  /** `readers` gives the account's reader pairs, the newest first. */
  static async open(
    holder: Holder,
    stored: StoredMailbox,
    readers: (() => Promise<HybridPair>)[],
  ): Promise<Mailbox> {
    const { grant } = stored;
    for (const reader of grant ? readers : []) {
      const held = await openGrant(grant as string, await reader(), holder.keys.public.signing).catch(
        () => undefined,
      );
      if (held) return new Mailbox(holder, stored, held);
    }
    return new Mailbox(holder, stored, undefined);
  }

  private constructor(holder: Holder, stored: StoredMailbox, held: Held | undefined) {
    this.holder = holder;
    this.stored = stored;
    this.#held = held;
  }

  /** Until then, this reader waits for another to hand the secrets on. */
  get hasSecrets(): boolean {
    return this.#held !== undefined;
  }

  /** Of the line's roster, if the secrets were made for a later one than the home shows. */
  get laterEdition(): number | undefined {
    const edition = this.#held?.secrets.edition ?? 0;
    return this.holder.line && edition > this.holder.edition ? edition : undefined;
  }

  /** Gives nothing if no key opens it. */
  async openEntry(entry: Entry, sealed: string): Promise<Head | Note | undefined> {
    for (const secret of this.#held ? secretsFor(this.#held.secrets, entry.week) : []) {
      const opening = entry.isNote
        ? openNote(sealed, secret, entry)
        : openHead(sealed, await this.#pairOf(secret), entry);
      const opened = await opening.catch(() => undefined);
      if (opened) return opened;
    }
    return undefined;
  }

  /** For a new note. It throws unless the secrets are newer than the last removal of a member. */
  presentSecret(): string {
    if (this.#held?.secrets.card !== this.holder.keys.public.sealing) throw new Failure('mailbox_waiting');
    return secretAt(this.#held.secrets, this.stored.week);
  }

  /**
   * An owner makes the first keys, erases those that are no longer needed, and replaces those of a removed member. Any
   * reader hands them to new members. It gives true if it changed anything.
   */
  async keepUp(api: InboxApi, week: number, self: string): Promise<boolean> {
    const { holder, stored } = this;
    const held = this.#held;
    // The home shows an old roster, whose members must not get newer secrets.
    if (holder.isStale || this.laterEdition) return false;
    // An owner who waits for the secrets must not replace them, unless nothing is lost by that.
    const losesNothing = held || stored.weeks.length === 0 || !(stored.grant || stored.isHeld);
    if (holder.keys.private.signing && losesNothing) {
      const { edition } = holder;
      const next = renewed(held?.secrets, { card: holder.keys.public.sealing, edition }, week, stored.weeks);
      if (next.seed !== held?.secrets.seed || next.past.length !== held.secrets.past.length) {
        const { keys, signed } = await publish(next, holder.keys);
        const grants = await this.#grants(api, signed, true);
        // Another device may have just renewed this account's keys. Without a grant, the secrets would be lost.
        if (!grants.some(({ user }) => user === self)) throw new Failure('outdated');
        await api.renew({
          mailbox: holder.id,
          revision: stored.revision,
          week,
          keys,
          grants,
          kept: stored.weeks,
        });
        return true;
      }
    }
    // Another member has handed over something that does not open. The others will try again.
    if (!held && stored.grant && stored.isHeld) await api.refuse(holder.id);
    const grants = held && stored.isAwaited ? await this.#grants(api, held.signed, false) : [];
    if (grants.length > 0) await api.grant(holder.id, stored.revision, grants);
    return grants.length > 0;
  }

  /** Only for people on the roster, and only to a key that they have signed. */
  async #grants(api: InboxApi, signed: string, forAll: boolean): Promise<Grant[]> {
    const grants: Grant[] = [];
    for (const { user, key, hasGrant } of await api.readers(this.holder.id)) {
      const member = this.holder.members.find((one) => one.user === user);
      if (!member || (hasGrant && !forAll)) continue;
      // One member's bad key must not keep the others from theirs.
      const grant = await openReaderKey(key, member.keys)
        .then((readerKey) => sealGrant(signed, readerKey))
        .catch(() => undefined);
      if (grant) grants.push({ user, grant });
    }
    return grants;
  }

  #pairOf(secret: string): Promise<HybridPair> {
    const pair = this.#pairs.get(secret) ?? weeklyPairOf(secret);
    this.#pairs.set(secret, pair);
    return pair;
  }
}
