/** Sotto's own SIP headers and body types. */

/** On an INVITE from the home to a device: the call's mode on its way here. */
export const MODE_HEADER = 'Sotto-Mode';

/** On the same INVITE: a `Provenance`. */
export const PROVENANCE_HEADER = 'Sotto-Provenance';

/** `1` on an INVITE from a device: the person chose to call a domain that does not run Sotto. */
export const ORDINARY_HEADER = 'Sotto-Ordinary';

/** On an INVITE with a hello, from caller to callee: the tag that ties the hello to its target. */
export const HELLO_TAG_HEADER = 'Sotto-Hello-Tag';

/** The type of a MESSAGE that looks a certificate up. */
export const LOOKUP_TYPE = 'application/vnd.sotto.lookup';

/** On its 200, which may have no body (RFC 3428 section 7): the encrypted certificate. */
export const REPLY_HEADER = 'Sotto-Certificate';

/** Who vouches for the domain in From: this home, that domain's signature, or nobody. */
export type Provenance = 'local' | 'signed' | 'unverified';
