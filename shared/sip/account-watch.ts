/**
 * How a home tells an open browser that its account has changed: with a NOTIFY over the connection on which the
 * browser registered. The NOTIFY is only a hint. The browser then asks the API, which says what is true.
 */
import { base64url, utf8 } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';

/** The option tag in `Supported` with which a REGISTER asks to be told, and the `Event` of each NOTIFY. */
export const ACCOUNT_EVENT = 'sotto-account';

/** On the NOTIFY: the `revisionTag` of the home's vault. It is missing if the home refuses the device. */
export const REVISION_HEADER = 'Sotto-Revision';

/** On the NOTIFY: a tag that changes with the user's inbox. */
export const INBOX_HEADER = 'Sotto-Inbox';

/**
 * Lets a browser see that it has a revision already. The number itself would tell a visited proxy how much the
 * account is used. `secret` is the device's H(A1) for SHA-256, in hex.
 */
export const revisionTag = async (secret: string, revision: number | `inbox ${number}`): Promise<string> =>
  base64url(await hkdf(utf8(secret), new Uint8Array(), `sotto revision v1 ${revision}`, 16));
