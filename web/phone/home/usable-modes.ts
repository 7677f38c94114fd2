/** Which privacy mode a request uses, given the person's choice and the modes that the operator allows. */

import type { Service } from '../../../shared/api/home.ts';
import { DEFAULT_MODE, MODES, type Mode, modeOf, SEALS } from '../../../shared/sealed-id/modes.ts';

/**
 * The mode of a call to an ordinary SIP domain, which can open no target: the usual one without the callee's
 * seal. It hides less, so only the person's choice for one call leads here. Nothing if the home allows none.
 */
export function ordinaryMode(wanted: Mode, service: Service | undefined): Mode | undefined {
  const mode = service?.ordinary && usableMode(modeOf(SEALS[wanted].caller, undefined), service.modes);
  return mode && !SEALS[mode].callee ? mode : undefined;
}

const namesHidden = (mode: Mode) => Object.values(SEALS[mode]).filter(Boolean).length;

/** The wanted mode if the operator allows it, or else one that hides the same. Never one that hides less. */
export const usableMode = (wanted: Mode, allowed: Mode[]): Mode | undefined =>
  [wanted, ...MODES].find((mode) => allowed.includes(mode) && namesHidden(mode) === namesHidden(wanted)) ??
  MODES.find((mode) => allowed.includes(mode) && namesHidden(mode) > namesHidden(wanted));

/** A lookup hides both names if the operator allows that, whatever the call will hide. */
export function lookupMode(wanted: Mode, allowed: Mode[]): Mode {
  return usableMode(SEALS[wanted].callee ? wanted : DEFAULT_MODE, allowed) ?? wanted;
}
