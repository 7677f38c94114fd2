/** What the statuses that come back from a party mean here. */

export const DECLINE = 603;
/** Answers that a person or their phone chose: busy, declined, or an offer that it cannot use. */
export const CHOSEN = new Set([486, 488, 600, DECLINE, 606]);
/** Another domain's word that there is nobody to ring. */
export const ABSENT = new Set([404, 480, 604]);
/** RFC 3261 section 12.2.1.2: these answers to a request mean that its dialog is gone. */
export const DIALOG_GONE = new Set([408, 481]);
/** The engine's words for a flow that has closed, and for one that it cannot open. */
export const [GONE, UNREACHABLE] = [410, 503];
/** Either way, there is no connection to the party just now. */
export const NO_FLOW = new Set([GONE, UNREACHABLE]);

const KNOWN = new Set([...CHOSEN, ...ABSENT, ...DIALOG_GONE, ...NO_FLOW]);

/**
 * RFC 3261 section 8.1.3.2: any other counts as the x00 of its class. drachtio-srf throws if it is told to
 * send a status that it does not know.
 */
export const recognised = (status: number): number => (KNOWN.has(status) ? status : status - (status % 100));
