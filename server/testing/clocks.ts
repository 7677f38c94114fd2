/** Changes the two clocks of this process, until the test ends. Timers keep their real pace. */
import { onTestFinished, vi } from 'vitest';

function shift(clock, seconds) {
  const before = vi.isMockFunction(clock.now) ? clock.now.getMockImplementation() : clock.now.bind(clock);
  const spy = vi.spyOn(clock, 'now').mockImplementation(() => before() + seconds * 1000);
  onTestFinished(() => spy.mockRestore());
}

/** Someone sets the machine's clock: the date jumps, and no time passes. */
export const setClock = (seconds) => shift(Date, seconds);

/** Time passes on both clocks. */
export function passTime(seconds) {
  shift(Date, seconds);
  shift(performance, seconds);
}
