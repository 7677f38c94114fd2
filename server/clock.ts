/** Unix seconds, the unit of every expiry on the wire and in storage. */
export const now = (): number => Math.floor(Date.now() / 1000);

export const DAY_SECONDS = 86_400;

export const isoTime = (seconds: number): string => new Date(seconds * 1000).toISOString();
