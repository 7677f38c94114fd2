import type * as z from 'zod/mini';
import { CallKeyError } from '../call-keys/errors.ts';
import type { VaultContents } from './vault.ts';

/** `of` gives the section's own value, so within `Keyring.update` a change to that is a change to the vault. */
export interface Section<Value> {
  of(vault: VaultContents): Value;
  set(vault: VaultContents, value: Value): void;
}

const schemas = new Map<string, z.ZodMiniType>();

export const hasSoundSections = (vault: Record<string, unknown>): boolean =>
  [...schemas].every(([name, schema]) => schema.safeParse(vault[name]).success || vault[name] === undefined);

/**
 * A feature's part of the vault: a field beside the keys, which every release keeps whether it knows it or not.
 * The schema only checks, so fields that a later release adds inside survive too. A form that an earlier release
 * could not read needs a new name. A section that does not fit its schema is refused, never replaced.
 */
export function section<Value>(
  name: string,
  schema: z.ZodMiniType<unknown, Value>,
  empty: NoInfer<Value>,
): Section<Value> {
  schemas.set(name, schema);
  return {
    of(vault) {
      vault[name] ??= JSON.parse(JSON.stringify(empty));
      if (!schema.safeParse(vault[name]).success) throw new CallKeyError('bad_vault');
      return vault[name] as Value;
    },
    set(vault, value) {
      vault[name] = value;
    },
  };
}
