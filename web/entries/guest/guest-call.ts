import type { Core } from 'sip.js';
import type { Bytes } from '../../../shared/base/bytes.ts';
import { type SentHello, sealGuestHello } from '../../../shared/call-keys/hello.ts';
import { GUEST_DOMAIN, QUEUE_HEADER } from '../../../shared/links/api.ts';
import type { Link } from '../../../shared/links/link.ts';
import type { CallDependencies } from '../../phone/call/dependencies.ts';
import { type Addressed, OutgoingCall } from '../../phone/call/outgoing-call.ts';
import { fetchCard } from './card.ts';
import { fetchPass } from './home.ts';

/** RFC 3261 section 21.1.4. */
const QUEUED = 182;

/** A call to a link: the hello is sealed to the key on its card, and a pass stands where a name would. */
export class GuestCall extends OutgoingCall {
  /** While the call waits in a line's queue, the callers before it. */
  ahead: number | undefined;
  readonly #link: Link;

  constructor(link: Link, greeting: string, dependencies: CallDependencies) {
    const { alias: user, domain } = link;
    super({ user, domain }, true, dependencies, { domain, verified: true, greeting });
    this.#link = link;
  }

  /** The card is fetched anew: the page may have been open since before a member was removed. */
  protected override async greet(fingerprint: Bytes): Promise<SentHello> {
    const { alias: user, domain, pin } = this.#link;
    const { sealing } = await fetchCard(this.#link);
    return sealGuestHello({ address: { user, domain }, keys: { sealing, signing: pin } }, fingerprint);
  }

  protected override async address(body: string): Promise<Addressed> {
    const [{ names }, credentials] = await Promise.all([super.address(body), fetchPass(this.#link)]);
    return { names: { ...names, from: { user: credentials.username, domain: GUEST_DOMAIN } }, credentials };
  }

  protected override progress(response: Core.IncomingResponseMessage): void {
    this.ahead = response.statusCode === QUEUED ? Number(response.getHeader(QUEUE_HEADER)) || 0 : undefined;
    super.progress(response);
  }
}
