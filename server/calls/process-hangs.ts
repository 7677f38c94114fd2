/**
 * Notices that this process has hung. An INVITE that waited in a socket meanwhile looks new, but its caller may
 * have given up, and sends no CANCEL without a provisional response (RFC 3261 section 9.1). A phone would then
 * ring for a call that is long over.
 */

/** Well below the 32 s after which a caller forgets its INVITE, and far above any pause that load causes. */
const HANG_SECONDS = 10;
const TICK_MS = 500;
/** What waited has been read after this many ticks. They stretch with the backlog, as a fixed time would not. */
const TICKS_TO_CATCH_UP = 2;

let lastTick = process.uptime();
let ticksLeft = 0;

const tickIsOverdue = () => process.uptime() - lastTick > HANG_SECONDS;

setInterval(() => {
  ticksLeft = tickIsOverdue() ? TICKS_TO_CATCH_UP : Math.max(0, ticksLeft - 1);
  lastTick = process.uptime();
}, TICK_MS).unref();

/** Whether a request that is read now may have waited through a hang. */
export const hasJustHung = (): boolean => ticksLeft > 0 || tickIsOverdue();
