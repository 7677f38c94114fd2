/** Loads the Rust addon, for the typed modules that wrap it. */

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { builtPath } from './built-files.ts';

const ADDON_PATH = builtPath('native/sotto.node');

export class AddonError extends Error {
  readonly code = 'addon_unloadable';

  constructor(cause: unknown) {
    super(
      'The native addon does not load; it may be for another system. Delete dist/native and run `npm run build`.',
      { cause },
    );
  }
}

/** Only an addon that was never built is done without: a broken one must not pass for a slow server. */
export function loadAddon<Exports>(): Exports | undefined {
  if (!existsSync(ADDON_PATH)) return undefined;
  try {
    return createRequire(import.meta.url)(ADDON_PATH);
  } catch (cause) {
    throw new AddonError(cause);
  }
}
