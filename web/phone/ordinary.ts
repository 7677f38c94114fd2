import type { Service } from '../../shared/api.ts';
import { type Mode, modeOf, SEALS } from '../../shared/modes.ts';
import { usableMode } from './exposure.ts';

/**
 * The mode of a call to an ordinary SIP domain, which can open no target: the usual one without the callee's
 * seal. It hides less, so only the person's choice for one call leads here. Nothing if the home allows none.
 */
export function ordinaryMode(wanted: Mode, service: Service | undefined): Mode | undefined {
  const mode = service?.ordinary && usableMode(modeOf(SEALS[wanted].caller, undefined), service.modes);
  return mode && !SEALS[mode].callee ? mode : undefined;
}
