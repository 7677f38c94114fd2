import { GUEST_ROUTES, type StoredCard } from '../../../shared/links/api.ts';
import type { Card } from '../../../shared/links/card.ts';
import type { Link } from '../../../shared/links/link.ts';
import { Failure } from '../../base/failure.ts';
import { request } from '../../base/request.ts';
import { openLatestCard } from '../../features/links/seen-cards.ts';

/** A card that the link's key did not sign is, to the guest, a link that does not work. */
export async function fetchCard(link: Link, isVisit?: true): Promise<Card & Omit<StoredCard, 'card'>> {
  const json = { alias: link.alias, isVisit };
  const { card, ...rest } = await request<StoredCard>('POST', GUEST_ROUTES.card, { json });
  const opened = await openLatestCard(card, link).catch((cause) => {
    throw new Failure('link_unknown', { cause });
  });
  return { ...rest, ...opened };
}
