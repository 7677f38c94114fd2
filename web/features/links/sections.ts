/** What an account's vault keeps of its links and lines. */
import * as z from 'zod/mini';
import { accountKeys } from '../../../shared/call-keys/account-keys.ts';
import { section } from '../../../shared/vault/section.ts';

export const ownLinks = section(
  'links',
  z.array(
    z.object({ alias: z.string(), label: z.string(), keys: accountKeys, renewals: z.optional(z.int()) }),
  ),
  [],
);

/** By id, each line that the person has joined or asked to join, with the highest edition of its roster that they have seen. */
export const joinedLines = section('lines', z.record(z.string(), z.int()), {});

/** No roster has this edition. */
export const ONLY_ASKED = 0;
