/** The one thing that a guest can do over SIP. Its target is read as an alias, and never as a user. */
import { LINK_HEADER, QUEUE_HEADER } from '../../shared/links/api.ts';
import { sealNotice } from '../../shared/links/notice.ts';
import type { AdmittedGuest } from '../sip/admission.ts';
import type { Context } from '../sip/context.ts';
import type { Engine, Reply, Request } from '../sip/engine.ts';
import type { Identities } from '../sip/identities.ts';
import { type Refusal, UNAVAILABLE } from '../sip/refusal.ts';
import { type Ringer, ring } from '../sip/ringer.ts';
import { type Branch, toUser } from '../sip/router.ts';
import { LineRinger } from './line-ringer.ts';
import type { OpenLink } from './links.ts';

/** Gives what starts the ringing. A link that no longer works looks like an owner who is offline. */
export async function routeGuest(
  engine: Engine,
  context: Context,
  identities: Identities,
  request: Request,
  guest: AdmittedGuest,
): Promise<((reply: Reply) => Ringer) | Refusal> {
  const { links, lines, queues, config } = context;
  const { alias, to } = guest;
  const wanted = await identities.spendTarget(to.user, request, false);
  const link = wanted === alias ? await links.open(alias) : undefined;
  if (!link) return UNAVAILABLE;

  const branchesTo = (user: string) => toBrowsers(context, request, guest, link, user);
  const ringAll = (branches: Branch[], onRinging: () => void) =>
    ring(engine, branches, { offer: request.body, seconds: config.calls.ring_seconds, onRinging });

  const { line, user } = link;
  if (line === null) {
    const branches = await branchesTo(user as string);
    return branches.length === 0 ? UNAVAILABLE : (reply) => ringAll(branches, () => reply.send(180));
  }
  return (reply) =>
    new LineRinger({
      line,
      queues,
      onDuty: async () => ((await links.open(alias)) ? lines.onDuty(line) : []),
      branchesTo,
      ring: ringAll,
      onRinging: () => reply.send(180),
      onWaiting: (ahead) => reply.send(182, { headers: { [QUEUE_HEADER]: String(ahead) } }),
    });
}

/** A desk phone has no key for the link, and its answer would show the guest its address. */
async function toBrowsers(
  context: Context,
  request: Request,
  guest: AdmittedGuest,
  link: OpenLink,
  user: string,
): Promise<Branch[]> {
  const branches = await toUser(context, request, guest, user);
  const browsers = (await context.devices.of(user)).filter(({ kind }) => kind === 'browser');
  const noticed = browsers.flatMap(({ id, sha256 }) =>
    branches
      .filter(({ device }) => device === id)
      .map(async (branch) => ({
        ...branch,
        headers: { ...branch.headers, [LINK_HEADER]: await sealNotice(link, sha256) },
      })),
  );
  return Promise.all(noticed);
}
