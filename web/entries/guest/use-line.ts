import { useCallback, useEffect, useRef, useState } from 'react';
import { isOpenAt, isZone } from '../../../shared/links/hours.ts';
import { fetchCard } from './card.ts';
import { type Line, lineOf, type Visit } from './visit.ts';

const LOOK_MS = 15_000;
/** The guest's clock may be wrong, or the link gone. The line would then be due for ever. */
const MOST_TRIES = 8;

function isDue({ state, hours, notBefore = Infinity }: Line): boolean {
  if (!isZone(hours.zone)) return false;
  const isWithinHours = isOpenAt(hours, Date.now());
  return state === 'closed' ? isWithinHours && Date.now() >= notBefore * 1000 : !isWithinHours;
}

/**
 * Keeps a visit's line up to date. The home is asked only when the line is due to open or close, or by `refresh`.
 * Asking at intervals would show it for how long the guest keeps the page open.
 */
export function useLine(first: Visit) {
  const [line, setLine] = useState(first.line);
  const tries = useRef(0);
  const refresh = useCallback(() => {
    if (!first.line) return;
    fetchCard(first.link)
      .then((card) => lineOf(card.line, first.link))
      // The numbers must stay, whatever has become of the link or the network.
      .then(setLine, () => {});
  }, [first]);
  useEffect(() => {
    function look(shown: Line) {
      if (!isDue(shown)) tries.current = 0;
      else if (tries.current++ < MOST_TRIES) refresh();
    }
    const timer = line && setInterval(look, LOOK_MS, line);
    return () => clearInterval(timer);
  }, [line, refresh]);
  return { visit: { ...first, line }, refresh };
}
