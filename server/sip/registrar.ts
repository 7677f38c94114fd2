import { isSealed } from '../../shared/sealed-id/format.ts';
import { now } from '../clock.ts';
import { uriHost } from '../domain/config.ts';
import type { Admission } from './admission.ts';
import type { Context } from './context.ts';
import type { Reply, Request } from './engine.ts';
import { readParty } from './party.ts';
import { FORBIDDEN, Refusal } from './refusal.ts';

const MAX_SECONDS = 3600;
const BAD_REQUEST = new Refusal(400);

/**
 * RFC 3261 section 10.3, but a device is reached over the flow that it registered on, never at its Contact,
 * and it sees and removes only its own registrations: the others would show where its user is.
 */
export async function register(
  { registrations, node, transportOf }: Context,
  admission: Admission,
  request: Request,
  reply: Reply,
): Promise<Refusal | undefined> {
  const from = admission.partyAt(request.getParsedHeader('from').uri);
  const to = admission.partyAt(request.getParsedHeader('to').uri);
  if (!admission.isHome(from) || !admission.isHome(to)) return FORBIDDEN;
  const device = await admission.authenticate(request, from, undefined);
  if (device instanceof Refusal) return device;
  if (to.user !== from.user) return FORBIDDEN;

  const own = (await registrations.of(device.user)).filter(
    (registration) => registration.device === device.id,
  );
  const { contact: header, expires: requested } = request.headers;
  if (header === undefined) return void reply.send(200);
  if (header === '*') {
    if (requested !== '0') return BAD_REQUEST;
    await Promise.all(own.map((registration) => registrations.remove(registration)));
    return void reply.send(200);
  }

  const [contact] = request.getParsedHeader('contact');
  const contactUser = contact && readParty(contact.uri)?.user;
  const wanted = contact?.params.expires ?? requested ?? String(MAX_SECONDS);
  if (!contact || contactUser === undefined || !/^\d+$/.test(wanted)) return BAD_REQUEST;
  const seconds = Math.min(Number(wanted), MAX_SECONDS);
  const flow = `sip:${uriHost(request.source_address)}:${request.source_port};transport=${transportOf(request)};ob`;

  if (seconds === 0) {
    const here = own.find(
      (registration) => registration.flow === flow && registration.contactUser === contactUser,
    );
    if (here) await registrations.remove(here);
    return void reply.send(200, { headers: { expires: '0' } });
  }
  // RFC 5626 section 6, with the authenticated device as the instance: its last flow may be dead and look open.
  const replaced = contact.params['reg-id'] === undefined ? [] : own.filter((old) => old.flow !== flow);
  await Promise.all(replaced.map((registration) => registrations.remove(registration)));
  await registrations.put({
    node,
    flow,
    contactUser,
    user: device.user,
    device: device.id,
    sealed: isSealed(from.user),
    expires: now() + seconds,
  });
  reply.send(200, { headers: { contact: `<${contact.uri}>;expires=${seconds}`, expires: String(seconds) } });
}
