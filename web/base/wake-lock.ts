/** A phone that locks its screen may take the microphone away, or stop an upload. A page loses the lock whenever it is hidden. */
export function keepScreenOn(over: AbortSignal): void {
  async function request() {
    // The browser refuses if the page is hidden, or to save its battery.
    const lock = await navigator.wakeLock?.request().catch(() => undefined);
    if (over.aborted) await lock?.release();
    else over.addEventListener('abort', () => lock?.release());
  }
  void request();
  document.addEventListener('visibilitychange', request, { signal: over });
}
