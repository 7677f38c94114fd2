/** The words that a guest can see, in the language in use. The signed-in client uses them too. */

import { IntlMessageFormat } from 'intl-messageformat';
import type English from '../../shared/text/en/guest.json';
import { directionOf, type Language, primaryOf } from '../../shared/text/languages.ts';

export interface Message {
  title: string;
  /** What to do about it, or what it means. */
  detail: string;
}

/** It is replaced when the language changes, so read it while drawing, and not when a module loads. */
export let text: typeof English;
export let language: Language = 'en';

const URLS = import.meta.glob<string>('../../shared/text/*/guest.json', {
  query: '?url&no-inline',
  import: 'default',
  eager: true,
});

export async function fetchCatalogue<T>(urls: Record<string, string>, wanted: Language): Promise<T> {
  const [, url = ''] = Object.entries(urls).find(([path]) => path.includes(`/${wanted}/`)) ?? [];
  const response = await fetch(url);
  if (!response.ok) throw new Error('The catalogue did not load');
  return response.json();
}

export const fetchText = (wanted: Language) => fetchCatalogue<typeof English>(URLS, wanted);

export function setText(chosen: Language, catalogue: typeof English): void {
  [language, text] = [chosen, catalogue];
  Object.assign(document.documentElement, { lang: chosen, dir: directionOf(chosen) });
  dispatchEvent(new Event('languagechange'));
}

export const loadText = async (wanted: Language): Promise<void> => setText(wanted, await fetchText(wanted));

type Values = Record<string, string | number>;

/** Puts values into an ICU message, or into both parts of a `Message`. They stay text. */
export function fill(message: string, values: Values): string;
export function fill(message: Message, values: Values): Message;
export function fill(message: string | Message, values: Values): string | Message {
  if (typeof message !== 'string')
    return { title: fill(message.title, values), detail: fill(message.detail, values) };
  const isolated = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, isolate(value)]));
  return new IntlMessageFormat(message, language, undefined, { ignoreTag: true }).format(isolated) as string;
}

/** Keeps an address in its own order within a right-to-left sentence (UAX 9 section 2.4). */
const isolate = (value: string | number) =>
  typeof value === 'string' && directionOf(language) === 'rtl' ? `\u2068${value}\u2069` : value;

const SIZE_UNITS = { megabyte: 1024 ** 2, kilobyte: 1024 };

export function formatSize(bytes: number): string {
  const unit = bytes >= SIZE_UNITS.megabyte ? 'megabyte' : 'kilobyte';
  const format = new Intl.NumberFormat(language, { style: 'unit', unit, maximumFractionDigits: 1 });
  return format.format(Math.ceil((10 * bytes) / SIZE_UNITS[unit]) / 10);
}

/** As is usual in the browser's region, if the browser has the language in use. */
export function formatDate(date: Date | number, options: Intl.DateTimeFormatOptions): string {
  const locale = navigator.languages.find((tag) => primaryOf(tag) === language) ?? language;
  return new Intl.DateTimeFormat(locale, options).format(date);
}
