/** What a shared line tells its guest: whether it is open, its own words, and where else to turn. */
import { Phone } from 'lucide-react';
import { isZone, nextOpening } from '../../../shared/links/hours.ts';
import { inLanguage, type Occasion, telUri } from '../../../shared/links/line-texts.ts';
import { formatLink, readLink } from '../../../shared/links/link.ts';
import { fill, formatDate, language, text } from '../../text/text.ts';
import type { Line, Visit } from './visit.ts';

const WHEN = {
  weekday: 'long',
  day: 'numeric',
  month: 'long',
  hour: 'numeric',
  minute: '2-digit',
  timeZoneName: 'short',
} as const;

export function LineState({ line: { state, hours, notBefore } }: { line: Line }) {
  const words = text.guest.line;
  const opens = notBefore && isZone(hours.zone) && nextOpening(hours, notBefore * 1000);
  return (
    <p className="line-state" data-state={state} aria-live="polite">
      <strong>{words[state]}</strong> {opens ? fill(words.opens, { time: formatDate(opens, WHEN) }) : null}
    </p>
  );
}

export function LineText({ line, occasion }: { line: Line | undefined; occasion: Occasion }) {
  const own = line && inLanguage(line.texts[occasion], language);
  return (
    own && (
      <p className="owners-text" lang={own.lang}>
        {own.text}
      </p>
    )
  );
}

/** Chromium would ask whether to leave a page that has a call, although the page stays. */
function dialWithoutQuestion(): void {
  const once = { capture: true, signal: AbortSignal.timeout(1000) };
  addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), once);
}

export function EmergencyNumbers({ line }: { line: Line | undefined }) {
  const words = text.guest.line;
  if (!line?.texts.numbers.length) return null;
  return (
    <section className="emergency" aria-label={words.emergency}>
      <p>
        <strong>{words.emergency}</strong> <small>{words.ordinaryCall}</small>
      </p>
      {line.texts.numbers.map(({ number, name }) => {
        const own = inLanguage(name, language);
        return (
          <a key={number + own?.text} className="button" href={telUri(number)} onClick={dialWithoutQuestion}>
            <Phone size={18} />
            <span>
              <bdi lang={own?.lang}>{own?.text}</bdi> <b dir="ltr">{number}</b>
            </span>
          </a>
        );
      })}
    </section>
  );
}

/** A line of this same domain opens under the address that the guest came by, which may be the onion service's or an entry's. */
export function Fallback({ visit: { link, line } }: { visit: Visit }) {
  const fallback = line?.texts.fallback;
  if (!fallback) return null;
  const other = readLink(fallback.url.slice(fallback.url.indexOf('#')));
  const path = other?.domain === link.domain && formatLink('', { ...other, homeKey: link.homeKey });
  const host = fallback.url.split('/')[2];
  return (
    <a className="button fallback" href={path || fallback.url} rel="noreferrer">
      <span>
        {fill(text.guest.line.fallback, { name: fallback.name })} {!path && <small dir="ltr">{host}</small>}
        {!path && link.homeKey && host !== location.host && <small> {text.guest.line.leavesEntry}</small>}
      </span>
    </a>
  );
}
