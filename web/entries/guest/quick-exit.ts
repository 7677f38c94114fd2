const DOUBLE_PRESS_MS = 1000;

/** Whoever has a call hangs up when it hears this. */
export const LEAVING = 'sotto-leaving';

/**
 * Replaces the page with an empty one, so that Back does not return to it. Any other site would be a third party,
 * and would take time to load.
 */
export function quickExit(): void {
  document.documentElement.hidden = true;
  dispatchEvent(new Event(LEAVING));
  // The BYE or CANCEL leaves first.
  setTimeout(() => location.replace('about:blank'));
}

export function exitOnEscape(): void {
  let pressedAt = -Infinity;
  const onKey = ({ key, repeat, timeStamp }: KeyboardEvent) => {
    if (key !== 'Escape' || repeat) return;
    if (timeStamp - pressedAt < DOUBLE_PRESS_MS) quickExit();
    pressedAt = timeStamp;
  };
  addEventListener('keydown', onKey, { capture: true });
}
