import type { Shift } from '../../../shared/links/api.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { Observable } from '../../base/observable.ts';
import type { PeerLink } from '../../phone/call/call-state.ts';
import type { AccountData } from '../contacts/account-data.ts';
import { callScreening } from '../contacts/sections.ts';
import type { LinkApi } from './api.ts';
import type { LinkManager } from './link-manager.ts';
import type { LineView } from './overview.ts';

const POLL_MS = 3000;

const isQuiet = (vault: VaultContents | undefined) => Boolean(vault && callScreening.of(vault).doNotDisturb);

export const lacksCover = ({ isOpen, onDuty }: Shift): boolean =>
  isOpen && !onDuty.some(({ canBeRung }) => canBeRung);

interface ShiftsState {
  shifts: Shift[];
  /** The token of the last call whose caller was barred from this tab. */
  barred?: string;
}

/** Who is on duty and who waits, on each line that the person has joined. It is empty while the home is away. */
export class Shifts extends Observable<ShiftsState> {
  readonly #api: LinkApi;
  readonly #links: LinkManager;
  readonly #data: AccountData;
  readonly #timer = setInterval(() => this.#ask(), POLL_MS);
  /** Counts the requests, so that a late answer replaces no newer one. */
  #asked = 0;
  #shown = 0;

  constructor(api: LinkApi, links: LinkManager, data: AccountData) {
    super({ shifts: [] });
    this.#api = api;
    this.#links = links;
    this.#data = data;
    links.subscribe(() => this.#ask());
    // At once, since whoever turns it on may be about to close the page.
    let wasQuiet = false;
    data.subscribe(() => {
      if (isQuiet(data.contents) && !wasQuiet) this.#ask();
      wasQuiet = isQuiet(data.contents);
    });
  }

  /** Nobody is on duty and not to be disturbed at once. */
  async setDuty(view: LineView, on: boolean, seconds?: number): Promise<void> {
    if (on && isQuiet(await this.#data.sync())) await this.#data.edit({ type: 'doNotDisturb', on: false });
    await this.#links.setDuty(view, on, seconds);
  }

  async endDuty(id: string, member: string): Promise<void> {
    await this.#api.endDuty(id, member);
    await this.#links.refresh();
  }

  async bar({ line, token }: NonNullable<PeerLink['bar']>): Promise<void> {
    await this.#api.bar(line, token).catch((error) => {
      throw failureOf(error).code === 'outdated' ? new Failure('bar_outdated') : error;
    });
    this.update({ barred: token });
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #ask(): void {
    const number = ++this.#asked;
    const show = (shifts: Shift[]) => {
      if (number < this.#shown || shifts.length + this.state.shifts.length === 0) return;
      this.#shown = number;
      this.update({ shifts });
    };
    this.#read().then(show, () => show([]));
  }

  async #read(): Promise<Shift[]> {
    if (!this.#links.overview?.lines.some(({ joined }) => joined)) return [];
    const shifts = await this.#api.shifts();
    const own = shifts.filter(({ onDuty }) => onDuty.some(({ user }) => user === this.#links.self.user));
    // The vault is read again, because another device may have turned "Do not disturb" off to go on duty.
    if (own.length === 0 || !isQuiet(this.#data.contents) || !isQuiet(await this.#data.sync())) return shifts;
    for (const { id } of own) await this.#api.stand(id, 'off_duty');
    return this.#api.shifts();
  }
}
