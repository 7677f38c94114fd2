/** Loads the Rust addon, for the typed modules beside this one. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const DIST = new URL(import.meta.url.endsWith('.ts') ? '../../dist/' : '../../', import.meta.url);
const ADDON_PATH = fileURLToPath(new URL('native/sotto.node', DIST));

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
