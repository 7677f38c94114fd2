import { Core } from 'sip.js';
import { base64url, randomBytes, viewOf } from '../../../shared/base/bytes.ts';

/** RFC 3261 section 8.1.1.7. */
const MAGIC_COOKIE = 'z9hG4bK';

export const randomToken = (): string => base64url(randomBytes(18));

/**
 * SIP.js draws tags and branches from `Math.random` and has no option for that. A few outputs of that
 * generator predict the rest, which would link a tab's calls, so the page's generator is replaced.
 * Its branches also have only seven digits: too few when every client has the same Via host.
 */
export function secureSipRandomness(): void {
  Math.random = () => viewOf(randomBytes(4)).getUint32(0) / 2 ** 32;
  Object.assign(Core.ClientTransaction, {
    makeId: ({ method, branch }: Core.OutgoingRequestMessage) =>
      method === 'CANCEL' ? branch : MAGIC_COOKIE + randomToken(),
  });
}
