/** For a count that a thief may have raised as far as it goes. It then stays there, so that changes remain possible. */
export const countedUp = (count = 0): number => Math.min(count + 1, Number.MAX_SAFE_INTEGER);
