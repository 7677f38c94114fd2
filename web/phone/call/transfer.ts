/** A transfer is a new call that the transferred person places themselves, once they have agreed to it. */

import type { Preferences } from '../home/preferences.ts';
import type { Call } from './call.ts';
import type { CallState } from './call-state.ts';

/** A caller who was hidden stays hidden, whatever they have set since. Otherwise the new call is like any other of theirs. */
export const preferencesAfter = ({ shown, mode }: CallState, preferences: Preferences): Preferences =>
  shown === false ? { ...preferences, mode, showName: false } : preferences;

/** The old call waits on hold. It ends once the new one is up. If that never happens, it is told, and goes on as before. */
export function handOver(old: Call, next: Call): void {
  // The new call connects when someone else answers it. That must not open a microphone that a hold had closed.
  const wasHeld = old.state.inCall.held;
  if (wasHeld) next.mute(true);
  old.send({ type: 'transfer-result', result: 'agreed' });
  const stop = next.subscribe(() => {
    const { phase } = next.state;
    if (phase !== 'connected' && phase !== 'ended') return;
    stop();
    old.send({ type: 'transfer-result', result: phase === 'connected' ? 'done' : 'failed' });
    if (phase === 'connected') old.endAfterMessages();
    else if (!wasHeld) old.hold(false);
  });
}
