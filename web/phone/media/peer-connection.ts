import { PROTECTED_CONNECTION } from '../frames/protection.ts';
import type { Path } from '../relay/path.ts';

/**
 * A relayed connection allocates as soon as it is given a relay, and not only for a description (RFC 9429 section
 * 3.5.4). Firefox does not. Until it has a description, it sends nothing beyond that relay.
 */
export const createConnection = ({ ice, via }: Path, endToEnd: boolean): RTCPeerConnection =>
  new RTCPeerConnection({
    ...ice,
    iceCandidatePoolSize: via ? 1 : 0,
    // A desk phone offers no BUNDLE group.
    bundlePolicy: endToEnd ? 'max-bundle' : 'balanced',
    ...(endToEnd && PROTECTED_CONNECTION),
  });
