import type { Plugin } from 'vite';
import { ERROR_KINDS, type ErrorKind, errorFile } from '../shared/api/client.ts';
import { GUEST_CATALOGUES } from '../shared/text/guest-catalogues.ts';
import { directionOf, GUEST_LANGUAGES, type Language } from '../shared/text/languages.ts';

/** Like the guest's page, it leaves a dull title and no icon in the history. */
function page(kind: ErrorKind, language: Language): string {
  const words = GUEST_CATALOGUES[language].page;
  return `<!doctype html>
<html lang="${language}" dir="${directionOf(language)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${words.title}</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark }
  main { max-width: 26rem; margin: 20vh auto 0; padding: 0 1rem; font: 1rem / 1.5 system-ui, sans-serif }
  h1 { font: 2rem / 1.15 Charter, Cambria, ui-serif, serif }
</style>
<main><h1>${words[kind].title}</h1><p>${words[kind].detail}</p></main>
`;
}

/** Writes what a person sees when a link leads nowhere, or the server cannot answer, in each language. */
export const errorPages: Plugin = {
  name: 'error-pages',
  generateBundle() {
    for (const kind of ERROR_KINDS) {
      for (const language of GUEST_LANGUAGES)
        this.emitFile({
          type: 'asset',
          fileName: errorFile(kind, language).slice(1),
          source: page(kind, language),
        });
    }
  },
};
