/** Finds out which link a guest has opened, and what its page shows. */

import { SHORT_PREFIX } from '../../../shared/api/pages.ts';
import {
  BARE,
  GUEST_PAGE,
  GUEST_ROUTES,
  type LineStatus,
  type MessageSettings,
  SHORT_NAME,
} from '../../../shared/links/api.ts';
import { type LineTexts, NO_TEXTS, openTexts } from '../../../shared/links/line-texts.ts';
import { type Link, readLink } from '../../../shared/links/link.ts';
import { type OwnersPage, openText } from '../../../shared/links/page.ts';
import { weekOf } from '../../../shared/messages/api.ts';
import { isCardFresh } from '../../../shared/messages/weekly-key.ts';
import { Failure } from '../../base/failure.ts';
import { pinHome } from '../../base/homes.ts';
import { getService, getSite, request } from '../../base/request.ts';
import { fetchCard } from './card.ts';

export interface Visit {
  link: Link;
  /** The home supplied the link, for a short address. */
  isShort: boolean;
  /** No owner has vouched for the link's key lately, or the home hides that they have. */
  isStale: boolean;
  greeting: string;
  /** Its logo comes later. */
  page: (OwnersPage & { hasLogo?: boolean | undefined }) | undefined;
  recordDays: number | undefined;
  /** Missing if the link has no keys for messages yet. */
  messages: MessageSettings | undefined;
  /** The origin of the home's onion service. */
  onion: string | undefined;
  /** Missing for a person's own link. */
  line: Line | undefined;
}

export type Line = Omit<LineStatus, 'texts'> & { texts: LineTexts };

/** The guest can call without texts that do not open. */
export async function lineOf(status: LineStatus | undefined, { pin }: Link): Promise<Line | undefined> {
  const texts = status?.texts ? await openTexts(status.texts, pin).catch(() => NO_TEXTS) : NO_TEXTS;
  return status && { ...status, texts };
}

export const isThroughOnion = (hostname = location.hostname): boolean => hostname.endsWith('.onion');

/** Gives nothing for a link that is not complete. */
export async function openVisit({ hostname, pathname, hash }: Location): Promise<Visit | undefined> {
  const isShort = !pathname.startsWith(GUEST_PAGE);
  const link = isShort ? await publishedAt(pathname) : readLink(hash);
  if (!link) return undefined;
  const { domain, homeKey: key } = link;
  if (key) pinHome({ domain, key }, 'only');
  // A link without the key may have been pointed at an entry by hand, which must not be shown its alias.
  const site = key || (hostname !== domain && !isShort && !isThroughOnion(hostname)) ? getSite() : undefined;
  if (!key && site && 'homes' in (await site)) return undefined;
  const [card, { recordDays, onion }] = await Promise.all([fetchCard(link, true), getService(), site]);
  const { greeting, page, messages, line, weeklyKey = '' } = card;
  // The guest can call without a page that does not open.
  return {
    link,
    isShort,
    isStale: !(await isCardFresh(card, link.pin, weeklyKey, weekOf(Date.now() / 1000))),
    greeting,
    recordDays,
    messages,
    // The home could name any address there, and a click would lead the guest past the entry.
    onion: key ? undefined : onion,
    line: await lineOf(line, link),
    page: page ? await openText(page, link).catch(() => undefined) : undefined,
  };
}

/** People type a short address, so capitals in the name and punctuation after it do no harm. */
async function publishedAt(path: string): Promise<Link> {
  const name =
    path === '/'
      ? BARE
      : new RegExp(`^${SHORT_PREFIX}(${SHORT_NAME})[^a-z\\d]*$`).exec(path.toLowerCase())?.[1];
  if (name === undefined) throw new Failure('link_unknown');
  return request('POST', GUEST_ROUTES.short, { json: { name } });
}
