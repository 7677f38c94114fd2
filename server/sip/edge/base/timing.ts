const SECOND = 1000;

/** RFC 3261 §17.1.1.1: the estimated round trip, and the first gap between retransmissions. */
export const T1 = 500;
/** RFC 3261 §17.1.2.2: the longest gap between retransmissions. */
export const T2 = 4 * SECOND;
/** RFC 3261 §17.1.2.2: how long a message may stay in the network. */
export const T4 = 5 * SECOND;
/** Timers B, D, F, H and J of RFC 3261 table 4, and L and M of RFC 6026 §8.11. */
export const TRANSACTION_TIMEOUT = 64 * T1;

/** With the timers' resolution, this stays within the 200 ms of RFC 3261 §17.2.1. */
export const TRYING_MS = 100;

export const TIMER_RESOLUTION_MS = 50;
/** A response that the edge makes up must not arrive in the same read as the request's echo, or drachtio-srf misses it. */
export const MADE_UP_RESPONSE_DELAY_MS = 20;
export const TCP_KEEP_ALIVE_MS = 60 * SECOND;
export const LINGER_MS = SECOND;
