/** The date in Unix seconds, the unit of every expiry on the wire and in storage. It can be wrong, and can jump. */
export const now = (): number => Math.floor(Date.now() / 1000);

/** Seconds on a clock that nobody can set, for durations within this process. */
export const monotonic = (): number => performance.now() / 1000;

/** The date of a moment on the monotonic clock, in Unix seconds. It changes when the machine's clock is set. */
export const dateOf = (moment: number): number => Date.now() / 1000 - monotonic() + moment;

/** The moment on the monotonic clock at which a date comes, unless the machine's clock is set before then. */
export const momentOf = (date: number): number => date - dateOf(0);

export const DAY_SECONDS = 86_400;

export const isoTime = (seconds: number): string => new Date(seconds * 1000).toISOString();
