/** Reads an invitation link, also after a mail or chat program has encoded it or added punctuation to its end. */
import { percentDecoded } from '../base/percent-decoding.ts';
import { formatPinnedHome, type PinnedHome, splitPinnedHome } from './entry.ts';
import { INVITE_PARAMETER } from './home.ts';

/** Of an invitation's token, in base64url. */
export const TOKEN_LENGTH = 24;

const MARK = `#${INVITE_PARAMETER}=`;
const TOKEN = new RegExp(`^[\\w-]{0,${TOKEN_LENGTH}}`);

/** With `home`, `origin` is that of an entry. */
export const formatInvitation = (origin: string, token: string, home?: PinnedHome): string =>
  `${origin}/${MARK}${home ? formatPinnedHome(home) : ''}${token}`;

function partsOf(fragment: string) {
  const text = percentDecoded(fragment);
  return text.startsWith(MARK) ? splitPinnedHome(text.slice(MARK.length)) : undefined;
}

/** Reads a fragment, with its `#`. A token that was cut short is given as it is, for the home to complete or refuse. */
export function readInvitation(fragment: string): string | undefined {
  const parts = partsOf(fragment);
  return parts && TOKEN.exec(parts[1])?.[0];
}

/** Only an invitation through an entry names its home. */
export const homeOfInvitation = (fragment: string): PinnedHome | undefined => partsOf(fragment)?.[0];
