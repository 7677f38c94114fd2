/** Mail and chat programs damage links. They percent-encode them, and add the sentence's punctuation to the end. */
import { INVITE_PARAMETER } from '../api.ts';

/** Of an invitation's token, in base64url. */
export const TOKEN_LENGTH = 24;

const INVITATION = new RegExp(`^#${INVITE_PARAMETER}=([\\w-]{0,${TOKEN_LENGTH}})`);

/** Decodes each ASCII character, however often it was encoded. Unlike `decodeURIComponent`, it never throws. */
export const percentDecoded = (link: string): string =>
  link.replace(/%(?:25)*([2-7][\da-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** Reads a fragment, with its `#`. A token that was cut short is given as it is, for the home to complete or refuse. */
export const readInvitation = (fragment: string): string | undefined =>
  INVITATION.exec(percentDecoded(fragment))?.[1];
