import { useCallback, useEffect, useState } from 'react';
import { isOpenAt } from '../../../shared/links/hours.ts';
import { fetchCard } from './home.ts';
import { type Line, lineOf, type Visit } from './visit.ts';

const LOOK_MS = 15_000;

function isDue({ state, hours, notBefore = Infinity }: Line): boolean {
  const isWithinHours = isOpenAt(hours, Date.now());
  return state === 'closed' ? isWithinHours && Date.now() >= notBefore * 1000 : !isWithinHours;
}

/**
 * Keeps a visit's line up to date. The home is asked only when the line is due to open or close, or by `refresh`.
 * Asking at intervals would show it for how long the guest keeps the page open.
 */
export function useLine(first: Visit) {
  const [line, setLine] = useState(first.line);
  const refresh = useCallback(() => {
    if (!first.line) return;
    fetchCard(first.link)
      .then((card) => lineOf(card.line, first.link))
      // The numbers must stay, whatever has become of the link or the network.
      .then(setLine, () => {});
  }, [first]);
  useEffect(() => {
    const timer = line && setInterval(() => isDue(line) && refresh(), LOOK_MS);
    return () => clearInterval(timer);
  }, [line, refresh]);
  return { visit: { ...first, line }, refresh };
}
