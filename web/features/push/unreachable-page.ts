import { directionOf } from '../../../shared/text/languages.ts';
import { language, workerText as words } from '../../text/worker-text.ts';
import icon from './unreachable.svg?inline';

const RETRY_SECONDS = 3;

const STYLE = `
  :root { color-scheme: light dark; background: light-dark(#f4f1ea, #101615); color: light-dark(#1b2624, #ebe9e1) }
  main { max-width: 26rem; margin: 20vh auto 0; padding: 0 1rem; font: 1rem / 1.5 system-ui, sans-serif }
  h1 { font: 2rem / 1.15 Charter, Cambria, ui-serif, serif }`;

/** In place of the browser's own error page, which would leave a reloaded phone dead until someone looked. */
export function unreachablePage(): Response {
  const html = `<!doctype html><html lang="${language}" dir="${directionOf(language)}"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${words.unreachable.tab}</title><link rel="icon" href="${icon}"><style>${STYLE}</style>
    <main><img src="${icon}" alt="" width="48"><h1>${words.unreachable.title}</h1><p>${words.unreachable.detail}</main>`;
  return new Response(html, {
    status: 503,
    headers: {
      'content-type': 'text/html',
      'content-security-policy': "default-src 'none'; img-src data:; style-src 'unsafe-inline'",
      refresh: String(RETRY_SECONDS),
    },
  });
}
