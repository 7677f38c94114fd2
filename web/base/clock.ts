/**
 * Milliseconds that count on steadily when the device's clock is set. They begin at the device's date, which may be
 * hours wrong, so they are for durations. A date comes from the home.
 */
export const monotonicMs = (): number => performance.timeOrigin + performance.now();
