/** What a person gets in place of an error in JSON, when they open a link that leads nowhere. */

import { readFileSync } from 'node:fs';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ADMIN_PAGE } from '../../../shared/api/admin.ts';
import { errorFile, headersOf } from '../../../shared/api/client.ts';
import { percentDecoded } from '../../../shared/base/percent-decoding.ts';
import { GUEST_PAGE } from '../../../shared/links/api.ts';
import { chooseLanguage, GUEST_LANGUAGES } from '../../../shared/text/languages.ts';
import { builtPath } from '../../base/built-files.ts';

const FOR_PROGRAMS = /^\/(?:api|\.well-known)\//;

/** A page's path, and then either a fragment or nothing but punctuation. */
const DAMAGED_LINK = /^\/(guest|admin)?\/?(?:#([\w=./-]*).*|(?:%[\da-f]{2}|[^a-z\d])*)$/is;
const PAGES: Record<string, string> = { '': '/', guest: GUEST_PAGE, admin: ADMIN_PAGE };

/** Each is read once, so that it can be sent when the disk is what has failed. */
const read = new Map<string, Buffer>();

export const isForPerson = ({ method, url }: FastifyRequest): boolean =>
  (method === 'GET' || method === 'HEAD') && !FOR_PROGRAMS.test(url);

/** Redirects a damaged link to the page that it meant, or else says what to do. */
export function sendErrorPage(reply: FastifyReply): FastifyReply {
  const isTemporary = reply.statusCode === 429 || reply.statusCode >= 500;
  // Browsers list their languages in the order of preference (RFC 9110 section 12.5.4).
  const language = chooseLanguage(
    reply.request.headers['accept-language']?.split(',') ?? [],
    GUEST_LANGUAGES,
  );
  const file = errorFile(isTemporary ? 'notNow' : 'notFound', language);
  reply.headers(headersOf(file));
  const meant = repaired(reply.request.url);
  if (meant) return reply.redirect(meant, 303);
  if (!read.has(file)) read.set(file, readFileSync(builtPath(`web${file}`)));
  return reply.type('text/html; charset=utf-8').send(read.get(file));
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
