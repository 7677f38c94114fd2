import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { isSealed } from '../../../shared/sealed-id/format.ts';
import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/hashes.ts';
import type { NameAddress, Reply, Request } from '../../sip/protocol/engine.ts';
import { formatFlow } from '../../sip/protocol/hop.ts';
import { readParty } from '../../sip/protocol/party.ts';
import { FORBIDDEN, Refusal } from '../../sip/protocol/refusal.ts';
import type { Registration, Registrations } from '../../storage/state/registrations.ts';
import type { Admission } from '../admission/admission.ts';
import type { AccountWatch } from './account-watch.ts';

const BAD_REQUEST = new Refusal(400);

export interface RegistrarParts {
  admission: Admission;
  registrations: Registrations;
  watch: AccountWatch;
  /** The id of this process, among those that serve the domain. */
  node: string;
  transportOf(request: Request): string;
}

/**
 * The registrar of RFC 3261 section 10.3, with three differences. A device is reached over the flow that it
 * registered on, and never at its Contact. It can remove only its own registrations. And the 200 lists only the
 * Contact that was just added, because the others would show where the user is.
 */
export async function register(
  { admission, registrations, watch, node, transportOf }: RegistrarParts,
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
    if (secondsOf(requested) !== 0) return BAD_REQUEST;
    await Promise.all(own.map((registration) => registrations.remove(registration)));
    return void reply.send(200);
  }

  const bindings = request.getParsedHeader('contact').map((contact) => readBinding(contact, requested));
  if (!bindings.every((binding) => binding !== undefined)) return BAD_REQUEST;
  const flow = formatFlow({
    host: request.source_address,
    port: request.source_port,
    transport: transportOf(request),
  });
  const added = bindings.find(({ seconds }) => seconds > 0);
  const isReplaced = (old: Registration) =>
    old.flow === flow
      ? old.contactUser !== added?.contactUser &&
        bindings.some(({ contactUser }) => contactUser === old.contactUser)
      : // RFC 5626 section 6, with the authenticated device as the instance: its last flow may be dead and look open.
        added?.outbound || bindings.some(({ contact, outbound }) => !outbound && contact === old.contact);
  await Promise.all(own.filter(isReplaced).map((registration) => registrations.remove(registration)));
  if (!added) return void reply.send(200, { headers: { expires: '0' } });

  const { uri, contact, contactUser, seconds } = added;
  const place = { node, flow, contactUser };
  await registrations.put({
    ...place,
    contact,
    user: device.user,
    device: device.id,
    sealed: isSealed(from.user),
    expires: now() + seconds,
  });
  reply.send(200, { headers: { contact: `<${uri}>;expires=${seconds}`, expires: String(seconds) } });
  watch.registered(request, device, place, seconds);
}

/** RFC 3261 section 20.10: a value that is malformed means an hour. */
const secondsOf = (wanted = ''): number =>
  /^\d+$/.test(wanted)
    ? Math.min(Number(wanted), CALL_LIMITS.registrationSeconds)
    : CALL_LIMITS.registrationSeconds;

/** One Contact, and how long it is to last (RFC 3261 section 10.2.1.1). */
function readBinding({ uri, params }: NameAddress, requested: string | undefined) {
  const contactUser = readParty(uri)?.user;
  if (contactUser === undefined) return undefined;
  return {
    uri,
    contactUser,
    contact: sha256(uri).slice(0, 16),
    seconds: secondsOf(params.expires ?? requested),
    outbound: params['reg-id'] !== undefined,
  };
}
