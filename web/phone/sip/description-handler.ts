import type { Session, SessionDescriptionHandler } from 'sip.js';
import type { Media } from '../media/media.ts';
import { DECLINE } from './status.ts';

const SDP = 'application/sdp';

const mediaOf = new WeakMap<Session, Media>();

/** Readies a session to negotiate `media`. */
export function bindMedia(session: Session, media: Media): void {
  mediaOf.set(session, media);
  // Left to itself, SIP.js obeys a REFER: the other party could make this phone call anyone.
  session.delegate = {
    ...session.delegate,
    onRefer: (referral) => void referral.reject({ statusCode: DECLINE }),
  };
}

export function descriptionHandlerOf(session: Session): SessionDescriptionHandler {
  const media = mediaOf.get(session);
  if (!media) throw new Error('The session has no media');
  return {
    hasDescription: (contentType) => contentType === SDP,
    getDescription: async () => ({ body: await media.describe(), contentType: SDP }),
    setDescription: (sdp) => media.accept(sdp),
    sendDtmf: () => false,
    // The media is the call's to close: it outlives the session of a challenged INVITE.
    close: () => {},
  };
}
