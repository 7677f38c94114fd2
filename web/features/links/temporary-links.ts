import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { type AccountKeys, createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import type { HandOverLink } from '../../../shared/call-keys/in-call.ts';
import { sealCard } from '../../../shared/links/card.ts';
import type { LinkNotice } from '../../../shared/links/notice.ts';
import type { Call } from '../../phone/call/call.ts';
import type { PeerLink } from '../../phone/call/call-state.ts';
import type { Calls } from '../../phone/call/calls.ts';
import type { LinkApi } from './api.ts';

type Found = { link: PeerLink; keys: AccountKeys[] };

/** Links by which a colleague's guest can call once. They have no greeting and take no messages, and only this tab has their keys. */
export class TemporaryLinks {
  readonly #api: Pick<LinkApi, 'add' | 'revoke'>;
  readonly #unused = new Map<string, Found>();

  constructor(api: Pick<LinkApi, 'add' | 'revoke'>) {
    this.#api = api;
  }

  /** `label` is what this phone shows when the guest rings. The link is revoked when that call ends, or does not come. */
  async make(label: string, calls: Pick<Calls, 'live' | 'onEnded'>): Promise<HandOverLink> {
    const keys = await createAccountKeys();
    const card = await sealCard(keys, '');
    const { alias } = await this.#api.add({ card, seconds: CLIENT_LIMITS.handOverLinkSeconds });
    this.#unused.set(alias, { link: { alias, label }, keys: [keys] });

    const cameByIt = ({ state }: Call) => state.peer.link?.alias === alias;
    const revoke = () => {
      this.#unused.delete(alias);
      if (calls.live.some(cameByIt)) return;
      clearTimeout(timer);
      stop();
      // If this fails, the link rings nobody until it expires.
      void Promise.allSettled([this.#api.revoke(alias)]);
    };
    const timer = setTimeout(revoke, CLIENT_LIMITS.handOverMs);
    const stop = calls.onEnded((call) => cameByIt(call) && revoke());
    return { alias, pin: keys.public.signing };
  }

  /** Gives a link's keys for its first call only. */
  take({ alias }: LinkNotice): Found | undefined {
    const found = this.#unused.get(alias);
    this.#unused.delete(alias);
    return found;
  }
}
