import type { Session, SessionDescriptionHandler } from 'sip.js';
import { DECLINE } from './status.ts';

const SDP = 'application/sdp';

export interface Negotiator {
  /** Gives the offer or answer that is due. */
  describe(): Promise<string>;
  /** Takes the other side's offer or answer. */
  accept(sdp: string): Promise<void>;
}

const mediaOf = new WeakMap<Session, Negotiator>();

/** Readies a session to negotiate `media`, from its next description on. */
export function bindMedia(session: Session, media: Negotiator): void {
  mediaOf.set(session, media);
  // Left to itself, SIP.js obeys a REFER: the other party could make this phone call anyone.
  session.delegate = {
    ...session.delegate,
    onRefer: (referral) => void referral.reject({ statusCode: DECLINE }),
  };
}

export function descriptionHandlerOf(session: Session): SessionDescriptionHandler {
  if (!mediaOf.has(session)) throw new Error('The session has no media');
  const media = () => mediaOf.get(session) as Negotiator;
  return {
    hasDescription: (contentType) => contentType === SDP,
    getDescription: async () => ({ body: await media().describe(), contentType: SDP }),
    setDescription: (sdp) => media().accept(sdp),
    sendDtmf: () => false,
    // The media is the call's to close: it outlives the session of a challenged INVITE.
    close: () => {},
  };
}
