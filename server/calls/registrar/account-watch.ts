/** Tells the browsers that are connected to this node when their vault, lines or inbox have changed, or when they are shut out. */
import { randomUUID } from 'node:crypto';
import {
  ACCOUNT_EVENT,
  INBOX_HEADER,
  REVISION_HEADER,
  revisionTag,
} from '../../../shared/sip/account-watch.ts';
import type { Device } from '../../home/accounts/devices.ts';
import type { Engine, Request } from '../../sip/protocol/engine.ts';
import { uriOf } from '../../sip/protocol/party.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { keyOf, type Place, type Registrations } from '../../storage/state/registrations.ts';

/** How often a node looks for what another node, or a command, has changed. */
export const WATCH_MS = 2000;
/** SQLite holds the process up for as long as a query takes. */
const DEVICES_PER_QUERY = 500;
const REQUEST_TIMEOUT = 408;

interface Watcher {
  device: Device;
  place: Place;
  /** When its registration ends, by `performance.now`. */
  until: number;
  /** What it was last told, as JSON. */
  told?: string | undefined;
}

interface Revisions {
  vault: number;
  inbox: number;
}

interface Parts {
  db: Database;
  realm: string;
  engine: Engine;
  registrations: Registrations;
}

/**
 * It compares what the database holds with what each browser was last told. So it makes no difference which
 * process made a change, and a change that was made during an outage is told afterwards.
 */
export class AccountWatch {
  readonly #parts: Parts;
  /** By device. Only one tab of a browser is registered. */
  readonly #watchers = new Map<string, Watcher>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Each REGISTER that asks gets a first NOTIFY, since the vault may have changed while it was on its way. */
  registered({ headers }: Request, device: Device, place: Place, seconds: number): void {
    const asks = headers.supported?.split(',').some((tag) => tag.trim().toLowerCase() === ACCOUNT_EVENT);
    if (!asks || device.kind !== 'browser') return;
    this.#watchers.set(device.id, { device, place, until: performance.now() + seconds * 1000 });
  }

  /** Tells those who are behind: the browsers of one user, or of all. */
  async check(user?: string): Promise<void> {
    const watchers: Watcher[] = [];
    const now = performance.now();
    for (const watcher of this.#watchers.values()) {
      if (watcher.until < now) this.#forget(watcher);
      else if (user === undefined || watcher.device.user === user) watchers.push(watcher);
    }
    while (watchers.length > 0) {
      const batch = watchers.splice(0, DEVICES_PER_QUERY);
      const revisions = await this.#revisionsOf(batch.map(({ device }) => device.id));
      await Promise.all(batch.map((one) => this.#tell(one, revisions.get(one.device.id) ?? 'refused')));
      await new Promise(setImmediate);
    }
  }

  /** By device. One that was removed, or whose user is disabled, is left out. */
  async #revisionsOf(ids: string[]): Promise<Map<string, Revisions>> {
    const rows = await this.#parts.db
      .selectFrom('devices')
      .innerJoin('accounts', 'accounts.user', 'devices.user')
      .leftJoin('vaults', 'vaults.user', 'devices.user')
      .select(['devices.id', 'vaults.revision as vault', 'accounts.news as inbox'])
      .where('devices.id', 'in', ids)
      .where('accounts.disabled', '=', 0)
      .execute();
    return new Map(rows.map(({ id, vault, inbox }) => [id, { vault: vault ?? 0, inbox }]));
  }

  async #tell(watcher: Watcher, state: Revisions | 'refused'): Promise<void> {
    const news = JSON.stringify(state);
    if (watcher.told === news) return;
    const { device, place } = watcher;
    // Someone else may have registered from the same address and port since.
    const current = await this.#parts.registrations.of(device.user);
    if (!current.some((one) => one.device === device.id && keyOf(one) === keyOf(place))) return;
    watcher.told = news;
    if (state === 'refused') return this.#notify(watcher, {});
    this.#notify(watcher, {
      [REVISION_HEADER]: await revisionTag(device.sha256, state.vault),
      [INBOX_HEADER]: await revisionTag(device.sha256, `inbox ${state.inbox}`),
    });
  }

  /** It names no user, because a visited proxy may read it. */
  #notify(watcher: Watcher, tags: Record<string, string>): void {
    const { engine, realm } = this.#parts;
    const uri = uriOf({ user: watcher.place.contactUser, domain: realm });
    const headers = {
      from: `<sip:${realm}>;tag=${randomUUID().slice(-12)}`,
      to: `<${uri}>`,
      'call-id': randomUUID(),
      cseq: '1 NOTIFY',
      event: ACCOUNT_EVENT,
      'subscription-state': 'active',
      ...tags,
    };
    engine.request(uri, { method: 'NOTIFY', proxy: watcher.place.flow, headers, body: '' }, (error, sent) => {
      if (error) return this.#forget(watcher);
      sent.on('response', ({ status }) => {
        // A frozen tab answers late, and a closed one registers anew when it is back.
        if (status === REQUEST_TIMEOUT) watcher.told = undefined;
        else if (status >= 300) this.#forget(watcher);
      });
    });
  }

  #forget(watcher: Watcher): void {
    if (this.#watchers.get(watcher.device.id) === watcher) this.#watchers.delete(watcher.device.id);
  }
}
