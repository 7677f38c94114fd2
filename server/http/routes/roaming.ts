/**
 * How a browser reaches a visited proxy although the page may connect to its home alone. A worker has a content
 * security policy of its own, and `web/public/visit-worker.js` connects only to what these routes name. The page
 * gets a pass, which the worker exchanges for the address.
 */
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { ROUTES, VISIT_QUERY, type VisitPass } from '../../../shared/api/home.ts';
import { isDomain } from '../../../shared/base/address.ts';
import { importVerifyingKey, signJson, verifyJson } from '../../../shared/base/signatures.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import type { ApiParts } from './api-parts.ts';
import type { Guards } from './guards.ts';

const TYPE = 'sotto-visit+json';
const PASS_SECONDS = 30;

const asked = z.object({ domain: z.string().refine(isDomain) });
const presented = z.object({ pass: z.string().max(2048) });
const pass = z.object({ version: z.literal(1), url: z.url(), expires: z.int() });

export function serveRoaming(app: FastifyInstance, parts: ApiParts, { askerOf }: Guards): void {
  const { domain, directory } = parts;

  app.post(ROUTES.visit, async (request): Promise<VisitPass> => {
    const asker = await askerOf(request);
    const visited = asked.parse(request.body).domain;
    if (visited === domain.config.domain) throw new HttpError('bad_request');
    const way = await directory.socketOf(visited, asker);
    if (!way) throw new HttpError('domain_unreachable');
    const fields = { version: 1, url: `${way.url}?${VISIT_QUERY}`, expires: now() + PASS_SECONDS };
    return { pass: await signJson(TYPE, fields, parts.signingKey) };
  });

  app.get(ROUTES.visit, async (request) => {
    const key = await importVerifyingKey((await parts.ownDocument()).signingKey);
    // Why a pass is bad makes no difference to the answer.
    const signed = await verifyJson(TYPE, presented.parse(request.query).pass, key).catch(() => undefined);
    const { data } = pass.safeParse(signed);
    if (!data || data.expires <= now()) throw new HttpError('not_found');
    return { url: data.url };
  });
}
