/** Unix seconds, the unit of every expiry on the wire and in storage. */
export const now = (): number => Math.floor(Date.now() / 1000);
