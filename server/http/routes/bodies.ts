/** What the bodies of several routes have in common. */

import { z } from 'zod';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { SHORT_NAME } from '../../../shared/links/api.ts';

/** In base64url, with room for its version, nonce and tag. */
const MAX_BLOB_LENGTH = Math.ceil(((ACCOUNT_LIMITS.vaultBytes + 64) * 4) / 3);

/** The options of a route whose body holds a vault. */
export const WITH_VAULT = { bodyLimit: MAX_BLOB_LENGTH + 1024 };

/** What a browser derives from a password or a recovery code. */
export const derivedKey = z.base64url().length(43);
export const shortName = z.string().regex(new RegExp(`^(?:${SHORT_NAME})?$`));
export const typedUser = z.string().max(320);

/** A value that only browsers can read. */
export const opaque = (length: number) =>
  z
    .string()
    .max(length)
    .regex(/^[\w-]+$/);

export const nextVault = z.object({
  revision: z.int32().min(0),
  blob: opaque(MAX_BLOB_LENGTH),
});
