import { type Core, Inviter, SessionState } from 'sip.js';
import type { Address } from '../../shared/address.ts';
import type { Mode } from '../../shared/modes.ts';
import { Failure } from '../failure.ts';
import { Call } from './call.ts';
import { newCall } from './call-state.ts';
import type { Media } from './media/media.ts';
import type { CallNames } from './pseudonyms.ts';
import { type Connection, uriOf } from './sip/connection.ts';
import { bindMedia } from './sip/description-handler.ts';
import { type Attempt, sendAuthenticated } from './sip/digest.ts';
import { randomToken } from './sip/random.ts';
import { causeOf } from './sip/status.ts';

export class OutgoingCall extends Call {
  readonly #connection: Connection;

  constructor(target: Address, mode: Mode, connection: Connection, onChange: () => void) {
    super(randomToken(), newCall('outgoing', { ...target, verified: true }, mode), connection, onChange);
    this.#connection = connection;
  }

  /** Never rejects: whatever goes wrong ends the call with its reason. */
  async place(nameFor: (offer: string) => Promise<CallNames>): Promise<void> {
    try {
      const media = await this.openMedia();
      const names = await nameFor(await media.describe());
      this.dispatch({ type: 'sealed', mode: names.mode });
      const request = { method: 'INVITE', uri: uriOf(names.to).toString(), username: names.from.user };
      const send = (attempt: Attempt) => this.#invite(names, media, attempt);
      const { statusCode = 0 } = await sendAuthenticated(request, this.#connection.credentials, send);
      if (statusCode >= 300) return this.end(causeOf(statusCode));
      if (this.session?.state !== SessionState.Established) throw new Failure('incompatible');
      this.follow(this.session);
      this.dispatch({ type: 'answered' });
    } catch (error) {
      this.fail(error);
    }
  }

  /** An Inviter sends one INVITE, so each attempt has its own. They share the media, and so the offer. */
  #invite({ from, to }: CallNames, media: Media, { cseq, extraHeaders }: Attempt) {
    this.ended.throwIfAborted();
    const params = { fromUri: uriOf(from), callId: this.id, cseq };
    const inviter = new Inviter(this.#connection.agent, uriOf(to), { params, extraHeaders });
    bindMedia(inviter, media);
    this.session = inviter;
    return new Promise<Core.IncomingResponseMessage>((resolve, reject) => {
      const settle = ({ message }: Core.IncomingResponse) => resolve(message);
      const onProgress = () => this.dispatch({ type: 'ringing' });
      const requestDelegate = { onProgress, onAccept: settle, onRedirect: settle, onReject: settle };
      inviter.invite({ requestDelegate }).catch(reject);
    });
  }
}
