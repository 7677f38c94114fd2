/** The words that only a signed-in person sees. The guest's page must not import this file. */

import type English from '../../shared/text/en/account.json';
import { ACCOUNT_LANGUAGES, chooseLanguage, type Language } from '../../shared/text/languages.ts';
import type { FailureCode } from '../base/failure.ts';
import { isAtEntry } from '../base/homes.ts';
import { fetchCatalogue, fetchText, type Message, setText, text } from './text.ts';

const STORED_AS = 'sotto:language';

export let accountText: typeof English;

const URLS = import.meta.glob<string>('../../shared/text/*/account.json', {
  query: '?url&no-inline',
  import: 'default',
  eager: true,
});

export async function loadAccountText(wanted: Language): Promise<void> {
  const [own, common] = await Promise.all([fetchCatalogue<typeof English>(URLS, wanted), fetchText(wanted)]);
  accountText = own;
  setText(wanted, common);
}

/** The one that was chosen in this browser, or else the browser's own. */
export function preferredLanguage(): Language {
  try {
    return chooseLanguage([localStorage.getItem(STORED_AS) ?? '', ...navigator.languages], ACCOUNT_LANGUAGES);
  } catch {
    // Site data is blocked. The page goes on, to say so.
    return chooseLanguage(navigator.languages, ACCOUNT_LANGUAGES);
  }
}

export async function switchLanguage(wanted: Language): Promise<void> {
  await loadAccountText(wanted);
  localStorage.setItem(STORED_AS, wanted);
}

export const failureText = (code: FailureCode): Message =>
  ({
    ...text.failures,
    ...accountText.failures,
    ...accountText.lock.failures,
    ...(isAtEntry() && accountText.entry.failures),
  })[code];
