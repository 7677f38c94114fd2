/** The routes that `shared/messages/api.ts` lists. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { isUser } from '../../../shared/base/address.ts';
import { HTTP_LIMITS, LINK_LIMITS } from '../../../shared/base/limits.ts';
import { handle } from '../../../shared/links/api.ts';
import {
  type Beginning,
  CHUNK_BYTES,
  chunksFor,
  IDS_PER_REQUEST,
  KEEP_DAYS,
  LAST_WEEK,
  MAX_CHUNKS,
  PUBLISHED_WEEKS,
  READER_ROUTES,
  SEALED_CHUNK_BYTES,
  SEALED_LENGTHS,
  SENDER_ROUTES,
  SLOT_BYTES,
} from '../../../shared/messages/api.ts';
import { HttpError } from '../../base/errors.ts';
import type { Domain } from '../../home/domain.ts';
import { boardOf } from '../../home/messages/board.ts';
import { bySource } from '../../storage/state/quotas.ts';
import type { ApiParts } from './api-parts.ts';
import { opaque } from './bodies.ts';
import { bearerOf, type Guards } from './guards.ts';
import { linkOf } from './guests.ts';

const week = z.int().min(0).max(LAST_WEEK);
const revision = z.int32().min(0);
const place = z.int().min(0).max(MAX_CHUNKS);
const mailbox = z.string().regex(/^(?:link|line) [\da-f]{32}$/);
const signedKey = z
  .string()
  .max(SEALED_LENGTHS.key)
  .regex(/^[\w.-]+$/);
const grants = z
  .array(z.object({ user: z.string().refine(isUser), grant: opaque(SEALED_LENGTHS.grant) }))
  .max(LINK_LIMITS.members);
const scalar = z.union([z.string(), z.number()]);

const bodies = {
  // Its signature vouches for a challenge's fields.
  begin: z.object({
    chunks: place.refine((chunks) => chunks === chunksFor(chunks * CHUNK_BYTES)),
    challenge: z.object({
      parameters: z.object({ nonce: handle, data: z.record(z.string(), scalar) }).catchall(scalar),
      signature: z.string(),
    }),
    solution: z.object({ counter: z.number(), derivedKey: z.string() }),
  }),
  finish: z.object({ key: signedKey, head: opaque(SEALED_LENGTHS.head) }),
  key: z.object({ key: signedKey }),
  ids: z.object({ ids: z.array(handle).min(1).max(IDS_PER_REQUEST) }),
  chunks: z.object({ id: handle, first: place }),
  note: z.object({
    id: handle,
    alias: handle,
    revision,
    week,
    head: opaque(SEALED_LENGTHS.note),
    reply: z
      .base64url()
      .length(Math.ceil((SLOT_BYTES * 4) / 3))
      .optional(),
  }),
  settings: z.object({
    alias: handle,
    settings: z
      .object({
        text: z.boolean(),
        voice: z.boolean(),
        files: z.boolean(),
        keepDays: z.literal(KEEP_DAYS),
      })
      .partial(),
  }),
  renewal: z.object({
    mailbox,
    revision,
    week,
    keys: z.array(signedKey).length(PUBLISHED_WEEKS),
    grants,
    kept: z.array(week).max(LAST_WEEK),
  }),
  mailbox: z.object({ mailbox }),
  grants: z.object({ mailbox, revision, grants }),
};

/** The options of a route whose body holds a sealed value of that length, and little else. */
const holding = (length: number) => ({ bodyLimit: length + HTTP_LIMITS.bodyBytes });

export function serveSenders(app: FastifyInstance, { domain, quotas, push }: ApiParts): void {
  const { deliveries, inbox, db, keys } = domain;

  async function count({ ip }: FastifyRequest, what: string): Promise<void> {
    if (!(await quotas.take('messages', ip, bySource(ip, what)))) throw new HttpError('too_many_requests');
  }

  /** For a large body, before it is read. */
  async function uploaderOf(request: FastifyRequest) {
    const message = bearerOf(request);
    const link = await deliveries.linkOf(message);
    if (!link) throw new HttpError('message_unknown');
    return { message, link };
  }

  app.post(SENDER_ROUTES.mailbox, async (request) => deliveries.offer(await linkOf(domain, request)));

  app.post(SENDER_ROUTES.begin, async (request) => {
    const beginning = bodies.begin.parse(request.body) as unknown as Beginning;
    await deliveries.begin(beginning, (alias) => count(request, alias));
    return {};
  });

  app.register(async (chunks) => {
    chunks.removeAllContentTypeParsers();
    chunks.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    const options = { bodyLimit: SEALED_CHUNK_BYTES, config: { uploaderOf } };
    chunks.put<{ Params: { place: string } }>(`${SENDER_ROUTES.chunks}/:place`, options, async (request) => {
      const { body, params } = request;
      if (!Buffer.isBuffer(body) || body.length !== SEALED_CHUNK_BYTES) throw new HttpError('bad_request');
      await deliveries.addChunk(bearerOf(request), place.parse(Number(params.place)), body);
      return {};
    });
  });

  app.post(
    SENDER_ROUTES.finish,
    { ...holding(SEALED_LENGTHS.head), config: { uploaderOf } },
    async (request) => {
      const link = await deliveries.finish(bearerOf(request), bodies.finish.parse(request.body));
      // The sender does not wait, or the time would show whether anyone has notifications on.
      if (link) void push.announceMessage(() => inbox.toAlert(link), request.ip);
      return {};
    },
  );

  app.post(SENDER_ROUTES.board, async (request) => {
    const { alias } = await linkOf(domain, request);
    await count(request, `board ${alias}`);
    return boardOf(db, keys.masterSecret, alias);
  });
}

export function serveReaders(
  app: FastifyInstance,
  { inbox, mailboxes }: Domain,
  { browserOf, asBrowser }: Guards,
): void {
  const large = { bodyLimit: HTTP_LIMITS.mailboxBytes };
  app.get(READER_ROUTES.inbox, async (request) => inbox.list((await browserOf(request)).user));
  app.put(
    READER_ROUTES.key,
    asBrowser(bodies.key, (user, { key }) => mailboxes.setReaderKey(user, key)),
  );
  app.post(
    READER_ROUTES.heads,
    asBrowser(bodies.ids, (user, { ids }) => inbox.heads(user, ids)),
  );
  app.post(
    READER_ROUTES.chunks,
    asBrowser(bodies.chunks, (user, { id, first }) => inbox.chunks(user, id, first)),
  );
  app.post(
    READER_ROUTES.notes,
    holding(2 * SEALED_LENGTHS.note),
    asBrowser(bodies.note, (user, note) => inbox.addNote(user, note)),
  );
  app.post(
    READER_ROUTES.erase,
    asBrowser(bodies.ids, (user, { ids }) => inbox.erase(user, ids)),
  );
  app.put(
    READER_ROUTES.settings,
    asBrowser(bodies.settings, (user, { alias, settings }) => inbox.setSettings(user, alias, settings)),
  );
  app.put(
    READER_ROUTES.mailbox,
    large,
    asBrowser(bodies.renewal, (user, renewal) => mailboxes.renew(user, renewal)),
  );
  app.post(
    READER_ROUTES.readers,
    asBrowser(bodies.mailbox, (user, body) => mailboxes.readers(user, body.mailbox)),
  );
  app.post(
    READER_ROUTES.refuse,
    asBrowser(bodies.mailbox, (user, body) => mailboxes.refuse(user, body.mailbox)),
  );
  app.put(
    READER_ROUTES.readers,
    large,
    asBrowser(bodies.grants, (user, body) => mailboxes.grant(user, body.mailbox, body.revision, body.grants)),
  );
}
