import { useId, useState } from 'react';
import type { Service } from '../../../shared/api/home.ts';
import { formatLink, type Link } from '../../../shared/links/link.ts';
import { homeKeyOf } from '../../base/homes.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Choice } from '../common/fields.tsx';

/** Where a link can lead. Only a way through an entry has the home's key. */
interface Way {
  origin: string;
  homeKey?: string | undefined;
}

/** The first is the way that the owner came. */
function waysTo(domain: string, entries: Service['entries']): [Way, ...Way[]] {
  const here = { origin: location.origin, homeKey: homeKeyOf(domain) };
  if (!entries) return [here];
  const others: Way[] = [
    ...entries.origins.map((origin) => ({ origin, homeKey: here.homeKey ?? entries.key })),
    ...(here.homeKey ? [{ origin: entries.direct }] : []),
  ];
  return [here, ...others.filter(({ origin }) => origin !== here.origin)];
}

/** A link's URL, and the choice between its home and the home's entries. */
export function useWayIn(link: Link, entries: Service['entries']) {
  const [chosen, setChosen] = useState<string>();
  const name = useId();
  const ways = waysTo(link.domain, entries);
  const way = ways.find(({ origin }) => origin === chosen) ?? ways[0];
  const words = accountText.entry.way;
  const choice = ways.length > 1 && (
    <fieldset className="way-in stack tight">
      <legend>{words.title}</legend>
      {ways.map(({ origin, homeKey }) => {
        const { title, detail } = homeKey
          ? fill(words.entry, { entry: origin.replace(/^\w+:\/\//, '') })
          : words.direct;
        return (
          <Choice
            key={origin}
            type="radio"
            name={name}
            label={title}
            detail={detail}
            checked={origin === way.origin}
            onChange={() => setChosen(origin)}
          />
        );
      })}
    </fieldset>
  );
  return { url: formatLink(way.origin, { ...link, homeKey: way.homeKey }), choice };
}
