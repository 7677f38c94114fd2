import type { Plugin } from 'vite';
import { GUEST_CATALOGUES } from '../shared/text/guest-catalogues.ts';
import { directionOf, type Language } from '../shared/text/languages.ts';

/** Writes what a page says when its scripts do not run. Nothing can choose a language then, so it has them all. */
export function staticText(languages: readonly Language[]): Plugin {
  const inAll = (key: 'noScript' | 'notLoaded' | 'tooOld') =>
    languages
      .map((one) => `<p lang="${one}" dir="${directionOf(one)}">${GUEST_CATALOGUES[one].page[key]}</p>`)
      .join('');
  const html = `<noscript class="static">${inAll('noScript')}</noscript>
    <div id="not-loaded" class="static" role="alert" hidden>${inAll('notLoaded')}</div>
    <div id="too-old" class="static" role="alert" hidden>${inAll('tooOld')}</div>`;
  return { name: 'static-text', transformIndexHtml: (page) => page.replace('<!-- static text -->', html) };
}
