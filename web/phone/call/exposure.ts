/** What each mode hides, and from whom. */
import { SEALS } from '../../../shared/sealed-id/modes.ts';
import type { CallState } from './call-state.ts';

export type Observer = 'visited' | 'home' | 'transit' | 'peerHome' | 'peer';

/** Whether an observer learns the user ID of this side, and that of the other. */
export interface Exposure {
  observer: Observer;
  you: boolean;
  them: boolean;
}

/** The observers of a call, from this end to the other. */
export function exposureOf(
  {
    direction,
    mode,
    peer,
    shown,
    visited,
  }: Pick<CallState, 'direction' | 'mode' | 'peer' | 'shown' | 'visited'>,
  home: string,
): Exposure[] {
  // A guest has no name for the home to learn, and learns none.
  if (peer.link)
    return [
      { observer: 'home', you: true, them: false },
      { observer: 'peer', you: false, them: false },
    ];
  const { caller, callee } = SEALS[mode];
  const outgoing = direction === 'outgoing';
  const you = !(outgoing ? caller : callee);
  const them = !(outgoing ? callee : caller);
  const otherEnd: Exposure = { observer: 'peer', you: you || !outgoing || shown === true, them: true };
  // The home sends no clear ID to a device that registered under a pseudonym, as one that roams has.
  const first: Exposure[] = visited ? [{ observer: 'visited', you: false, them }] : [];
  if (peer.domain === home && peer.verified)
    return [...first, { observer: 'home', you: true, them: true }, otherEnd];
  return [
    ...first,
    { observer: 'home', you: true, them },
    { observer: 'transit', you, them },
    { observer: 'peerHome', you, them: true },
    otherEnd,
  ];
}
