/** A MESSAGE that asks for a user's certificate. The user's home answers it; no device hears of it. */
import { LOOKUP_TYPE, REPLY_HEADER } from '../../shared/api.ts';
import { CallKeyError } from '../../shared/call-keys/errors.ts';
import { CLOCKS_DIFFER, saysClocksDiffer } from '../federation/clocks.ts';
import type { Admitted } from './admission.ts';
import type { Context } from './context.ts';
import type { Engine, Request, Response } from './engine.ts';
import type { Identities } from './identities.ts';
import { DOMAIN_BUSY, DOMAIN_UNREACHABLE, Refusal, saysBusy, UNAVAILABLE } from './refusal.ts';
import { toDomain } from './router.ts';
import { mediaTypeOf } from './screen.ts';

/** Of a question or a reply, with room for a later version. Nothing else is passed on. */
const OPAQUE = /^[\w-]{1,512}$/;
/** Less than the sender's own transaction lasts (RFC 3261 section 17.1.2.2, timer F). */
const FORWARD_MS = 15_000;

export const isLookup = (request: Request): boolean => mediaTypeOf(request) === LOOKUP_TYPE;

/** Gives the encrypted reply. */
export async function lookUp(
  engine: Engine,
  context: Context,
  identities: Identities,
  request: Request,
  admitted: Admitted,
): Promise<string | Refusal> {
  if (!OPAQUE.test(request.body)) return UNAVAILABLE;
  if (admitted.to.domain !== context.config.domain) return forward(engine, context, request, admitted);
  const user = await identities.spendTarget(admitted.to.user, request);
  if (!user) return UNAVAILABLE;
  try {
    return await context.replyToLookup(request.body, await context.certify(user), admitted.to.user);
  } catch (error) {
    if (error instanceof CallKeyError) return UNAVAILABLE;
    throw error;
  }
}

async function forward(engine: Engine, context: Context, request: Request, admitted: Admitted) {
  const branch = await toDomain(context, request, admitted);
  if (branch instanceof Refusal) return branch;
  const headers = { ...branch.headers, 'content-type': LOOKUP_TYPE };
  let timer: NodeJS.Timeout | undefined;
  const response = await new Promise<Response | undefined>((resolve) => {
    timer = setTimeout(resolve, FORWARD_MS, undefined);
    const options = { method: 'MESSAGE', proxy: branch.nextHop, headers, body: request.body };
    engine.request(branch.uri, options, (error, sent) => {
      if (error) return resolve(undefined);
      sent.on('response', (one) => {
        branch.heard?.(one);
        if (one.status >= 200) resolve(one);
      });
    });
  }).finally(() => clearTimeout(timer));
  const reply = response?.headers[REPLY_HEADER.toLowerCase()] ?? '';
  if (response?.status === 200 && OPAQUE.test(reply)) return reply;
  if (saysBusy(response)) return DOMAIN_BUSY;
  if (saysClocksDiffer(response)) return CLOCKS_DIFFER;
  return response?.status === UNAVAILABLE.status ? UNAVAILABLE : DOMAIN_UNREACHABLE;
}
