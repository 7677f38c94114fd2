/** What a person gets in place of an error in JSON, when they open a link that leads nowhere. */
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ADMIN_PAGE } from '../../../shared/api/admin.ts';
import { percentDecoded } from '../../../shared/base/percent-decoding.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';

import { GUEST_CATALOGUES } from '../../../shared/text/guest-catalogues.ts';
import {
  chooseLanguage,
  directionOf,
  GUEST_LANGUAGES,
  type Language,
} from '../../../shared/text/languages.ts';

const FOR_PROGRAMS = /^\/(?:api|\.well-known)\//;

/** A page's path, and then either a fragment or nothing but punctuation. */
const DAMAGED_LINK = /^\/(guest|admin)?\/?(?:#([\w=./-]*).*|(?:%[\da-f]{2}|[^a-z\d])*)$/is;
const PAGES: Record<string, string> = { '': '/', guest: GUEST_PAGE, admin: ADMIN_PAGE };

const HEADERS = {
  // The address may hold a link's secret.
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'content-security-policy':
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
};

/** It repeats nothing of the request. Like the guest's page, it leaves a dull title and no icon in the history. */
const page = (language: Language, { title, detail }: { title: string; detail: string }) => `<!doctype html>
<html lang="${language}" dir="${directionOf(language)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${GUEST_CATALOGUES[language].page.title}</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark }
  main { max-width: 26rem; margin: 20vh auto 0; padding: 0 1rem; font: 1rem / 1.5 system-ui, sans-serif }
  h1 { font: 2rem / 1.15 Charter, Cambria, ui-serif, serif }
</style>
<main><h1>${title}</h1><p>${detail}</p></main>
`;

export const isForPerson = ({ method, url }: FastifyRequest): boolean =>
  (method === 'GET' || method === 'HEAD') && !FOR_PROGRAMS.test(url);

/** Redirects a damaged link to the page that it meant, or else says what to do. */
export function sendErrorPage(reply: FastifyReply): FastifyReply {
  reply.headers(HEADERS);
  const meant = repaired(reply.request.url);
  if (meant) return reply.redirect(meant, 303);
  const isTemporary = reply.statusCode === 429 || reply.statusCode >= 500;
  // Browsers list their languages in the order of preference (RFC 9110 section 12.5.4).
  const language = chooseLanguage(
    reply.request.headers['accept-language']?.split(',') ?? [],
    GUEST_LANGUAGES,
  );
  const { notNow, notFound } = GUEST_CATALOGUES[language].page;
  return reply.type('text/html; charset=utf-8').send(page(language, isTemporary ? notNow : notFound));
}

/** It is always one of this server's own pages, so nobody can use it to send people elsewhere. */
function repaired(url: string): string | undefined {
  const [path = ''] = url.split('?');
  const match = DAMAGED_LINK.exec(percentDecoded(path));
  if (!match) return undefined;
  const [, name = '', fragment] = match;
  const meant = PAGES[name.toLowerCase()] + (fragment ? `#${fragment}` : '');
  return meant === path ? undefined : meant;
}
