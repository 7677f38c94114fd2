/** What the bodies of several routes have in common. */

import { z } from 'zod';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { SHORT_NAME } from '../../../shared/links/api.ts';

/** In base64url, with room for its version, nonce and tag. */
const MAX_BLOB_LENGTH = Math.ceil(((ACCOUNT_LIMITS.vaultBytes + 64) * 4) / 3);

/** The options of a route whose body holds a vault. */
export const WITH_VAULT = { bodyLimit: MAX_BLOB_LENGTH + 8192 };

/** 32 bytes that a browser has drawn or derived. */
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

/** A message of OPAQUE, or a key in a box. */
export const shortSecret = opaque(512);

export const passwordProof = z.union([
  z.object({ login: opaque(1024), finish: shortSecret }),
  z.object({ signInKey: derivedKey }),
]);

export const newDevice = z.object({ password: derivedKey, record: shortSecret });

/** With ristretto255 and SHA-512. It has one length, so that no account's logins are refused while others' are not. */
export const opaqueRecord = z.base64url().length(256);
