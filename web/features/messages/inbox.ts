import { hex } from '@scure/base';
import { base64url, randomBytes } from '../../../shared/base/bytes.ts';
import type { MessageSettings } from '../../../shared/links/api.ts';
import { ALIAS_LENGTH } from '../../../shared/links/link.ts';
import { type Entry, IDS_PER_REQUEST, type LinkUsage, type Listing } from '../../../shared/messages/api.ts';
import { sealReply } from '../../../shared/messages/board.ts';
import { readerPairOf, signReaderKey } from '../../../shared/messages/grants.ts';
import type { Head } from '../../../shared/messages/head.ts';
import { type Note, sealNote } from '../../../shared/messages/note.ts';
import { allKeysOf } from '../../../shared/vault/vault.ts';
import { monotonicMs } from '../../base/clock.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { Observable } from '../../base/observable.ts';
import { Throttle } from '../../base/throttle.ts';
import { backoff, pause } from '../../base/waiting.ts';
import type { Keyring } from '../../phone/home/home.ts';
import type { LinkManager } from '../links/link-manager.ts';
import type { Overview } from '../links/overview.ts';
import type { InboxApi } from './api.ts';
import { fetchAttachments } from './attachments.ts';
import {
  type Conversation,
  conversationsOf,
  lastReceived,
  type Place,
  type Received,
  timeOf,
} from './conversations.ts';
import { holdersIn, Mailbox } from './mailbox.ts';

/** Strangers decide how often the inbox changes, and must not use up the device's quota of requests. */
const LOADS_AT_ONCE = 5;
const LOAD_MS = 2000;
/** A tab that stays open still erases keys as the weeks pass. */
const UPKEEP_MS = 3600_000;
/** Each change to the keys is followed by a new listing. */
const MAX_ROUNDS = 3;

export interface InboxState {
  /** The newest first. Missing until the first load. */
  conversations?: Conversation[];
  links: (Place & LinkUsage)[];
  /** The lines whose secrets no other member has handed on yet. */
  waiting: string[];
  /** The ids of what no key opens. */
  unreadable: string[];
  failure?: Failure | undefined;
}

/** The messages of an account's links and lines. It keeps them only in memory. Views read `state`, and call the methods. */
export class Inbox extends Observable<InboxState> {
  readonly #api: InboxApi;
  readonly #links: LinkManager;
  readonly #keyring: Keyring;
  readonly #closed = new AbortController();
  readonly #loads = new Throttle(LOADS_AT_ONCE, LOAD_MS, () => this.refresh());
  /** By the entry's id. For one that did not open, it has the grant that was tried. */
  #opened = new Map<string, Head | Note | string>();
  #mailboxes: Mailbox[] = [];
  #turn = Promise.resolve();
  #next: Promise<void> | undefined;
  #announced: { tag: string; at: number } | undefined;
  #failures = 0;

  constructor(api: InboxApi, links: LinkManager, keyring: Keyring) {
    super({ links: [], waiting: [], unreadable: [] });
    this.#api = api;
    this.#links = links;
    this.#keyring = keyring;
  }

  /** The home repeats its tag with each registration. */
  announce(tag: string): void {
    if (tag === this.#announced?.tag && monotonicMs() < this.#announced.at + UPKEEP_MS) return;
    this.#announced = { tag, at: monotonicMs() };
    void this.#loads.ask();
  }

  /** It never rejects: a failure is in the state, and is tried again. Those who ask during a load share the next. */
  refresh(): Promise<void> {
    this.#next ??= this.#turn.then(async () => {
      this.#next = undefined;
      if (this.#closed.signal.aborted) return;
      try {
        await this.#load();
        this.#failures = 0;
      } catch (error) {
        this.update({ failure: failureOf(error) });
        void pause(backoff(this.#failures++), this.#closed.signal).then(() => this.#loads.ask());
      }
    });
    this.#turn = this.#next;
    return this.#next;
  }

  markRead(conversation: Conversation): Promise<void> {
    return this.#note(conversation, { read: lastReceived(conversation)?.number });
  }

  handle(conversation: Conversation, handles: boolean): Promise<void> {
    return this.#note(conversation, { handler: handles ? this.#links.self.user : null });
  }

  mute(conversation: Conversation, muted: boolean): Promise<void> {
    return this.#note(conversation, { muted });
  }

  /** The first to reply handles the conversation. With the same `id`, a reply that has arrived is not sent twice. */
  async reply(conversation: Conversation, text: string, id: string): Promise<void> {
    const { sender, time, number } = lastReceived(conversation) as Received;
    // This device's clock may be behind, and the guest sees the replies in the order of their times.
    const reply = await sealReply(
      { text, time: Math.max(time, timeOf(conversation) + 1, Math.floor(Date.now() / 1000)) },
      sender,
    );
    const handler = conversation.handler ?? this.#links.self.user;
    await this.#note(conversation, { reply: text, read: number, handler }, id, base64url(reply));
  }

  async erase(ids: string[]): Promise<void> {
    try {
      for (const batch of batchesOf(ids)) await this.#api.erase(batch);
    } finally {
      await this.refresh();
    }
  }

  async setSettings(alias: string, settings: Partial<MessageSettings>): Promise<void> {
    await this.#api.setSettings(alias, settings);
    await this.refresh();
  }

  attachmentsOf(
    message: Received,
    stopped: AbortSignal,
    onProgress: (share: number) => void,
  ): Promise<Blob[]> {
    return fetchAttachments(this.#api, message, stopped, onProgress);
  }

  close(): void {
    this.#closed.abort();
    this.#loads.stop();
  }

  async #note(
    { alias, guest }: Conversation,
    fields: Partial<Note>,
    id = newNoteId(),
    reply?: string,
  ): Promise<void> {
    const write = async () => {
      const mailbox = this.#mailboxes.find(({ holder }) => holder.links.some((link) => link.alias === alias));
      if (!mailbox) throw new Failure('link_unknown');
      const note = { ...fields, conversation: guest, by: this.#links.self.user };
      const { revision, week } = mailbox.stored;
      const head = await sealNote(note, mailbox.presentSecret(), { alias, id });
      await this.#api.addNote({ id, alias, revision, week, head, reply });
    };
    await write().catch((error) =>
      failureOf(error).code === 'outdated' ? this.refresh().then(write) : Promise.reject(error),
    );
    await this.refresh();
  }

  async #load(): Promise<void> {
    let listing = await this.#list();
    for (const { holder, laterEdition } of this.#mailboxes)
      if (holder.line && laterEdition && !holder.isStale)
        await this.#links.heardOf(holder.line, laterEdition);
    let failure: Failure | undefined;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const upkeep = [];
      for (const mailbox of this.#mailboxes)
        upkeep.push(
          ...(await Promise.allSettled([mailbox.keepUp(this.#api, listing.week, this.#links.self.user)])),
        );
      const rejected = upkeep.find((one) => one.status === 'rejected');
      failure = rejected && failureOf(rejected.reason);
      if (!upkeep.some((one) => (one.status === 'fulfilled' ? one.value : failure?.code === 'outdated')))
        break;
      listing = await this.#list();
    }
    // Messages can be read even while the keys cannot be kept up.
    await this.#open(listing);
    this.#show(listing);
    if (failure) throw failure;
  }

  /** The listing comes before the rosters, so that no roster is older than the secrets beside it. */
  async #list(): Promise<Listing> {
    const listing = await this.#api.list();
    const mailboxes: Mailbox[] = [];
    const { lines = [], asked = [] } = this.#links.overview ?? {};
    if (listing.isInvited || [...listing.mailboxes, ...lines, ...asked].length > 0)
      await this.#links.refresh();
    if (listing.mailboxes.length > 0) {
      const vault = await this.#keyring.read();
      const { keys } = vault;
      const reader = await readerPairOf(keys);
      const readers = allKeysOf(vault).map((one) => async () => (one === keys ? reader : readerPairOf(one)));
      if (!listing.hasReaderKey) await this.#api.setReaderKey(await signReaderKey(reader, keys));
      const self = { user: this.#links.self.user, keys: keys.public };
      for (const holder of holdersIn(this.#links.overview as Overview, self)) {
        const stored = listing.mailboxes.find(({ id }) => id === holder.id);
        if (stored) mailboxes.push(await Mailbox.open(holder, stored, readers));
      }
    }
    this.#mailboxes = mailboxes;
    return listing;
  }

  async #open(listing: Listing): Promise<void> {
    const listed = new Set(listing.entries.map(({ id }) => id));
    this.#opened = new Map([...this.#opened].filter(([id]) => listed.has(id)));
    for (const mailbox of this.#mailboxes.filter(({ hasSecrets }) => hasSecrets)) {
      const grant = mailbox.stored.grant as string;
      const fresh = entriesIn(mailbox, listing).filter(({ id }) => {
        const known = this.#opened.get(id) ?? '';
        return typeof known === 'string' && known !== grant;
      });
      for (const batch of batchesOf(fresh)) {
        for (const { id, head } of await this.#api.heads(batch.map((entry) => entry.id))) {
          const entry = batch.find((one) => one.id === id);
          if (entry) this.#opened.set(id, (await mailbox.openEntry(entry, head)) ?? grant);
        }
      }
    }
  }

  #show({ entries, links: usages }: Listing): void {
    const places = this.#mailboxes.flatMap(({ holder }) =>
      holder.links.map(({ alias, label, stored }) => ({
        alias,
        label,
        line: holder.name,
        isOpen: stored !== undefined && (!stored.paused || stored.line !== null),
      })),
    );
    const conversations = places.flatMap((place) => {
      const opened = entries.flatMap((entry): [Entry, Head | Note][] => {
        const contents = entry.alias === place.alias && this.#opened.get(entry.id);
        return typeof contents === 'object' ? [[entry, contents]] : [];
      });
      return conversationsOf(place, opened);
    });
    this.update({
      conversations: conversations.sort((a, b) => timeOf(b) - timeOf(a)),
      links: places.flatMap((place) =>
        usages.filter(({ alias }) => alias === place.alias).map((usage) => ({ ...place, ...usage })),
      ),
      waiting: this.#mailboxes.flatMap(({ hasSecrets, holder }) => (hasSecrets ? [] : (holder.name ?? []))),
      unreadable: entries
        .filter(({ id, isNote }) => !isNote && typeof this.#opened.get(id) === 'string')
        .map(({ id }) => id),
      failure: undefined,
    });
  }
}

export const newNoteId = (): string => hex.encode(randomBytes(ALIAS_LENGTH));

function entriesIn({ holder }: Mailbox, { links, entries }: Listing): Entry[] {
  const aliases = links.filter(({ mailbox }) => mailbox === holder.id).map(({ alias }) => alias);
  return entries.filter(({ alias }) => aliases.includes(alias));
}

const batchesOf = <T>(items: T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / IDS_PER_REQUEST) }, (_, i) =>
    items.slice(i * IDS_PER_REQUEST, (i + 1) * IDS_PER_REQUEST),
  );
