import type { Suite } from './format.ts';

/** The suite that seals each party's ID in each mode. A party without one travels in the clear. */
export const SEALS = {
  'privasip2-ecies': { caller: 'ecies', callee: 'ecies' },
  'privasip2-rsa': { caller: 'rsa', callee: 'rsa' },
  'privasip1-ecies': { caller: 'ecies', callee: undefined },
  'privasip1-rsa': { caller: 'rsa', callee: undefined },
  'privasip1-aes': { caller: 'aes', callee: undefined },
  plain: { caller: undefined, callee: undefined },
} as const satisfies Record<string, { caller: Suite | undefined; callee: Suite | undefined }>;

export type Mode = keyof typeof SEALS;

export const MODES = Object.keys(SEALS) as [Mode, ...Mode[]];
export const DEFAULT_MODE: Mode = 'privasip2-ecies';

export const isMode = (text: string): text is Mode => Object.hasOwn(SEALS, text);

/** Names the mode of a request. For a mixture that is no mode, it names one that claims less. */
export function modeOf(caller: Suite | undefined, callee: Suite | undefined): Mode {
  if (!caller) return 'plain';
  return callee && callee !== 'aes' ? `privasip2-${callee}` : `privasip1-${caller}`;
}
