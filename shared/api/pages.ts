/** The paths of the pages that people open. */

/** The phone. It is at `/` too, unless a link is published there. */
export const SIGN_IN_PAGE = '/sign-in';

/** A short address is this, followed by a name. */
export const SHORT_PREFIX = '/to/';
