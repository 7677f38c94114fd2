/** Reads an invitation link, also after a mail or chat program has encoded it or added punctuation to its end. */
import { percentDecoded } from '../base/percent-decoding.ts';
import { INVITE_PARAMETER } from './home.ts';

/** Of an invitation's token, in base64url. */
export const TOKEN_LENGTH = 24;

const INVITATION = new RegExp(`^#${INVITE_PARAMETER}=([\\w-]{0,${TOKEN_LENGTH}})`);

/** Reads a fragment, with its `#`. A token that was cut short is given as it is, for the home to complete or refuse. */
export const readInvitation = (fragment: string): string | undefined =>
  INVITATION.exec(percentDecoded(fragment))?.[1];
