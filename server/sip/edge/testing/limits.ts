import { onTestFinished } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';

/** Until the end of the test. */
export function lowerLimits(lower) {
  const usual = { ...EDGE_LIMITS };
  onTestFinished(() => void Object.assign(EDGE_LIMITS, usual));
  Object.assign(EDGE_LIMITS, lower);
}
