import type { Core, Invitation } from 'sip.js';
import { MAX_DOMAIN_LENGTH, readDomain, readUser } from '../../../shared/base/address.ts';
import type { ReceivedHello } from '../../../shared/call-keys/hello.ts';
import { isSealed } from '../../../shared/sealed-id/format.ts';
import { isMode } from '../../../shared/sealed-id/modes.ts';
import { MODE_HEADER, PROVENANCE_HEADER } from '../../../shared/sip/headers.ts';
import { failureOf } from '../../base/failure.ts';
import type { Media } from '../media/media.ts';
import { bindMedia } from '../sip/description-handler.ts';
import { Call } from './call.ts';
import { type CallState, newCall } from './call-state.ts';
import type { CallDependencies } from './dependencies.ts';
import type { Screening } from './screening.ts';

/** RFC 3326 section 3.1. */
const COMPLETED_ELSEWHERE = /\bcause\s*=\s*200\b/;

/** There is no peer connection until the person answers, so a caller learns no address by ringing. */
export class IncomingCall extends Call {
  readonly #invitation: Invitation;
  readonly #hello: ReceivedHello | undefined;

  constructor(
    invitation: Invitation,
    { peer, obstacle, hello, holder, issuer }: Screening,
    dependencies: CallDependencies,
  ) {
    const { request } = invitation;
    const state = { ...readInvite(request), peer, obstacle, endToEnd: hello !== undefined };
    // A guest may not transfer this phone, because the new call could show its user's name.
    super(request.callId, state, peer.link ? { ...dependencies, transferable: false } : dependencies);
    this.keys.holder = holder;
    this.keys.issuer = issuer;
    this.#hello = hello;
    this.#invitation = invitation;
    this.dialog.follow(invitation);
    invitation.delegate = {
      onCancel: ({ request }) => {
        // SIP.js sends the 487 itself.
        this.dialog.session = undefined;
        this.end(
          COMPLETED_ELSEWHERE.test(request.getHeader('Reason') ?? '') ? 'answered_elsewhere' : 'missed',
        );
      },
    };
  }

  get offer(): string {
    return this.#invitation.body ?? '';
  }

  /** Without a microphone the call rings on, so that the person can put that right and answer again. */
  async answer(): Promise<void> {
    if (this.state.phase !== 'ringing' || this.state.obstacle) return;
    this.dispatch({ type: 'answered' });
    let media: Media;
    try {
      media = await this.openMedia(this.#hello && { received: this.#hello }, this.offer);
    } catch (error) {
      if (this.microphone) return this.fail(error);
      return this.dispatch({ type: 'answer_failed', failure: failureOf(error) });
    }
    // The media has the offer already.
    bindMedia(this.#invitation, { describe: () => media.describe(), accept: async () => {} });
    await this.#invitation
      .accept({ extraHeaders: [this.dialog.ownerHeader] })
      .catch((error) => this.fail(error));
  }
}

/** Where a header is missing or disagrees with From, the call claims less. Display names are never shown. */
export function readInvite(request: Pick<Core.IncomingRequestMessage, 'from' | 'getHeader'>): CallState {
  const { user = '', host } = request.from.uri;
  const provenance = request.getHeader(PROVENANCE_HEADER);
  const mode = request.getHeader(MODE_HEADER) ?? '';
  const hidden = isSealed(user);
  const verified = provenance === 'local' || provenance === 'signed';
  // A visited proxy can write any host here, and the history stores it.
  const domain = readDomain(host) ?? host.slice(0, MAX_DOMAIN_LENGTH);
  // Pins are kept under one spelling. A name that has none could look like a contact's, so it is not shown.
  const peer = { user: hidden ? undefined : readUser(user), domain, verified };
  return newCall('incoming', peer, hidden && isMode(mode) ? mode : 'plain');
}
