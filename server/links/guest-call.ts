/** Whom a guest's call rings: the browsers of a link's owner, or those of a line's members. */
import { randomUUID } from 'node:crypto';
import { LINK_HEADER, QUEUE_HEADER } from '../../shared/links/api.ts';
import { sealNotice } from '../../shared/links/notice.ts';
import { networkOf } from '../edge/index.ts';
import type { AdmittedGuest } from '../sip/admission.ts';
import type { Context } from '../sip/context.ts';
import type { Engine, Reply, Request } from '../sip/engine.ts';
import { type Ringer, ring } from '../sip/ringer.ts';
import { type Branch, toUser } from '../sip/router.ts';
import { LineRinger } from './line-ringer.ts';
import type { OpenLink } from './links.ts';

export interface GuestCall {
  request: Request;
  guest: AdmittedGuest;
  link: OpenLink;
}

/** A line tells its callers the truth: whether anyone is on duty, and how many wait before them. */
export function ringLine(
  engine: Engine,
  context: Context,
  call: GuestCall,
  line: string,
  reply: Reply,
): Ringer {
  const { links, lines, queues, quotas, config } = context;
  const [id, address] = [randomUUID(), call.request.source_address];
  return new LineRinger({
    line,
    caller: { id, source: quotas.spared(address) ? id : networkOf(address) },
    queues,
    onDuty: async () => ((await links.open(call.link.alias)) ? lines.onDuty(line) : []),
    branchesTo: (member) => toBrowsers(context, call, member),
    ring: (branches, onRinging) =>
      ring(engine, branches, { offer: call.request.body, seconds: config.calls.ring_seconds, onRinging }),
    onRinging: () => reply.send(180),
    onWaiting: (ahead) => reply.send(182, { headers: { [QUEUE_HEADER]: String(ahead) } }),
  });
}

/** A desk phone has no key for the link, and its answer would show the guest its address. */
export async function toBrowsers(
  context: Context,
  { request, guest, link }: GuestCall,
  user: string,
): Promise<Branch[]> {
  const branches = await toUser(context, request, guest, user);
  const browsers = (await context.devices.of(user)).filter(({ kind }) => kind === 'browser');
  const noticed = browsers.flatMap(({ id, sha256 }) =>
    branches
      .filter(({ device }) => device === id)
      .map(async (branch) => ({
        ...branch,
        headers: { ...branch.headers, [LINK_HEADER]: await sealNotice(link, sha256, request.body) },
      })),
  );
  return Promise.all(noticed);
}
