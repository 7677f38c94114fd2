import { useEffect } from 'react';
import { keepScreenOn } from '../../base/wake-lock.ts';
import { ringsHere } from '../../phone/call/call-state.ts';
import type { Calls } from '../../phone/call/calls.ts';
import { devices } from '../../phone/media/devices.ts';

/** What the page does for as long as it has a call. One that only rings here counts for none of it. */
export function useLiveCalls(calls: Calls): void {
  const { live } = calls;
  const hasMicrophone = live.some(({ microphone }) => microphone);
  useEffect(() => (hasMicrophone ? devices.watch() : undefined), [hasMicrophone]);

  const isInCall = live.some(({ state }) => !ringsHere(state));
  useEffect(() => {
    if (!isInCall) return;
    const over = new AbortController();
    keepScreenOn(over.signal);
    // The browser then asks before Reload, Back or closing the tab ends the call. Safari on iOS never asks.
    const ask = (event: Event) => !calls.isIdle && event.preventDefault();
    addEventListener('beforeunload', ask, { signal: over.signal });
    return () => over.abort();
  }, [isInCall, calls]);
}
