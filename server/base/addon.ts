/** Loads the Rust addon, for the typed modules that wrap it. */

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { builtPath } from './built-files.ts';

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
export function loadAddon<Exports>(dist = builtPath('')): Exports | undefined {
  const path = join(dist, 'native/sotto.node');
  if (!existsSync(path)) return undefined;
  try {
    return createRequire(import.meta.url)(path);
  } catch (cause) {
    throw new AddonError(cause);
  }
}
