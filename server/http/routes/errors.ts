import type { FastifyError, FastifyReply } from 'fastify';
import { z } from 'zod';
import type { ApiError, ApiErrorCode } from '../../../shared/api/home.ts';
import { HttpError, OverloadError, StoreError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { QUOTA_SECONDS } from '../../storage/state/quotas.ts';
import { isForPerson, sendErrorPage } from './error-page.ts';

const GUEST_API = '/api/v1/guest/';

/** Fixed texts: an answer never repeats any part of its request. */
const ANSWERS: Record<ApiErrorCode, [status: number, message: string, headers?: Record<string, string>]> = {
  bad_request: [400, 'The request is not of the form that this route takes.'],
  unauthorized: [
    401,
    "Give a device's username and password.",
    { 'www-authenticate': 'Basic realm="sotto"' },
  ],
  sign_in_failed: [403, 'The user name or the password is wrong.'],
  account_disabled: [403, 'The operator has disabled this account.'],
  admin_token_wrong: [403, 'Give the token from "sotto admin token" as a bearer token.'],
  not_found: [404, 'There is nothing here.'],
  invitation_unknown: [404, 'The invitation is used or expired. Ask the operator for a new one.'],
  vault_conflict: [409, 'The vault has changed. Read it again, and repeat the change.'],
  link_unknown: [404, 'No such link or line is open to you.'],
  line_conflict: [409, 'The line has changed. Read it again, and repeat the change.'],
  last_owner: [409, 'A line would have no owner. Wait until another owner has joined it, or delete it.'],
  limit_reached: [409, 'There are as many of these as there may be. Remove one first.'],
  short_name_taken: [409, 'That short name is in use, or was. Choose another.'],
  short_names_used: [409, 'You have as many short names as you may. Use one of them again.'],
  not_publisher: [403, 'Only the user named under links.publisher may publish at the bare domain.'],
  messages_off: [403, 'This link does not take such messages.'],
  message_unknown: [404, 'There is no such message, or it is not complete.'],
  outdated: [409, 'The key or the challenge is no longer the present one. Ask for it again.'],
  no_room: [507, 'There is no room for another message.'],
  no_room_for_files: [507, 'There is no room for these files. A text alone may fit.'],
  board_full: [409, 'This link holds as many replies as it may. Delete some first.'],
  relay_unknown: [410, 'This relay is not in the network. Ask the operator for a new token.'],
  too_many_requests: [429, 'Too many requests. Wait a minute.', { 'retry-after': String(QUOTA_SECONDS) }],
  internal: [500, 'The server failed. Its log says where.'],
  domain_unreachable: [502, "That domain's document could not be fetched."],
  clocks_differ: [502, "By this server's clock, that domain's certificate or document is not valid."],
  unavailable: [503, 'The server cannot use its storage. Try again shortly.', { 'retry-after': '5' }],
};

/** RFC 9110 section 15.5.14. Its code is `bad_request`, which every client knows. */
const TOO_LARGE = { status: 413, message: 'The body is larger than this route takes.' };

export function sendError(reply: FastifyReply, err: unknown, log: Log): FastifyReply {
  const { statusCode = 500 } = err as FastifyError;
  const theirs = err instanceof z.ZodError || statusCode < 500;
  const ours = err instanceof OverloadError ? 'unavailable' : 'internal';
  const fault = err instanceof HttpError ? err.code : theirs ? 'bad_request' : ours;
  if (fault === ours) log.error({ err }, 'An HTTP request failed');
  // A guest would otherwise be kept waiting for the store to come back.
  const isFull =
    err instanceof StoreError && err.code === 'disk_full' && reply.request.url.startsWith(GUEST_API);
  const error = isFull ? 'no_room' : fault;
  const [status, message, headers = {}] = ANSWERS[error];
  reply.code(statusCode < 500 ? statusCode : status).headers(headers);
  if (isForPerson(reply.request)) return sendErrorPage(reply);
  return reply.send({
    error,
    message: statusCode === TOO_LARGE.status ? TOO_LARGE.message : message,
  } satisfies ApiError);
}
