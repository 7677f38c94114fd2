import { type Card, openCard } from '../../../shared/links/card.ts';
import type { Link } from '../../../shared/links/link.ts';

/** By pin, in memory only. */
const seen = new Map<string, Card>();

/** For a guest. If the home shows an earlier card than this page has seen, the later one stays in use. */
export async function openLatestCard(box: string, { pin }: Link): Promise<Card> {
  const [card, before] = [await openCard(box, pin), seen.get(pin)];
  const latest = before && (before.renewals ?? 0) > (card.renewals ?? 0) ? before : card;
  seen.set(pin, latest);
  return latest;
}
