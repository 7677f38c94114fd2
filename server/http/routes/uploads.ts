/** Bounds the memory that large bodies take while they arrive, which is before any route has seen who sends them. */

import type { FastifyInstance, FastifyRequest } from 'fastify';
import { HTTP_LIMITS, UPLOAD_LIMITS } from '../../../shared/base/limits.ts';
import { HttpError } from '../../base/errors.ts';
import { networkOf, Tally } from '../../base/network/sources.ts';
import type { Guards } from './guards.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** For a guest's upload: gives its message and its link, or throws. */
    uploaderOf?(request: FastifyRequest): Promise<{ message: string; link: string }>;
  }
}

/** A message of an ordinary length takes no place, so that slow uploads cannot keep it out. */
const TEXT_BYTES = 16_384;

type Holders = Partial<Record<keyof typeof UPLOAD_LIMITS, string>>;

/** A body in chunks (RFC 9112 section 7.1) declares no length. */
const mayBeLarge = ({ headers, routeOptions }: FastifyRequest, usual: number): boolean =>
  routeOptions.bodyLimit > usual &&
  ('transfer-encoding' in headers || Number(headers['content-length']) > usual);

export function limitUploads(app: FastifyInstance, { browserOf }: Guards): void {
  const open = new Tally();

  async function holdersOf(request: FastifyRequest): Promise<Holders> {
    const { uploaderOf } = request.routeOptions.config;
    if (uploaderOf)
      return { ...(await uploaderOf(request)), messagesOfSource: networkOf(request.ip), messages: '' };
    if (request.headers.authorization) return { user: (await browserOf(request)).user };
    return { source: networkOf(request.ip), strangers: '' };
  }

  app.addHook('onRequest', async (request) => {
    if (!mayBeLarge(request, request.routeOptions.config.uploaderOf ? TEXT_BYTES : HTTP_LIMITS.bodyBytes))
      return;
    const holders = await holdersOf(request);
    const { raw, socket } = request;
    if (raw.destroyed || socket.destroyed) throw new HttpError('bad_request');

    const places = Object.entries(holders).map(([kind, name]) => ({
      key: `${kind} ${name}`,
      most: UPLOAD_LIMITS[kind as keyof Holders],
    }));
    if (places.some(({ key, most }) => open.of(key) >= most)) throw new HttpError('too_many_requests');
    for (const { key } of places) open.add(key, 1);
    // A request closes once it has been read. One that was answered unread closes only with its connection.
    const release = () => {
      for (const stream of [raw, socket]) stream.off('close', release);
      for (const { key } of places) open.add(key, -1);
    };
    for (const stream of [raw, socket]) stream.on('close', release);
  });
}
