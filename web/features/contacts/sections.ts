/** What this folder keeps in the vault. `docs/encryption.md` describes the format. */
import * as z from 'zod/mini';
import { MODES } from '../../../shared/sealed-id/modes.ts';
import { section } from '../../../shared/vault/section.ts';

/** The address book: names by address. A contact's key, if there is one yet, is among the pins. */
export const names = section('names', z.record(z.string(), z.string()), {});

/** By the home's id of each. */
export const deviceNames = section('deviceNames', z.record(z.string(), z.string()), {});

/** Which calls ring. `blocked` holds addresses, and `@domain` for a whole domain. In the vault it is called `peace`. */
export const callScreening = section(
  'peace',
  z.object({ doNotDisturb: z.boolean(), refuseHidden: z.boolean(), blocked: z.array(z.string()) }),
  { doNotDisturb: false, refuseHidden: false, blocked: [] },
);

/** A choice that is missing was never made. `padding` keeps the section at one length. */
export const privacy = section(
  'privacy',
  z.object({
    mode: z.optional(z.enum(MODES)),
    showName: z.optional(z.boolean()),
    onlyToVerified: z.optional(z.boolean()),
    allowDirect: z.optional(z.boolean()),
    padding: z.string(),
  }),
  { padding: '' },
);

/** The domains through whose proxies the account's browsers roam. Their keys stay pinned. */
export const roaming = section('roaming', z.array(z.string()), []);

/** From least to most telling: of two devices' accounts of one call, the later in this list stands. */
export const RESULTS = ['silenced', 'missed', 'unanswered', 'elsewhere', 'declined', 'answered'] as const;

const entry = z.object({
  /** The same on every device that the call rang. */
  id: z.string(),
  /** When it was answered or else ended, in Unix seconds. */
  at: z.int(),
  out: z.optional(z.boolean()),
  user: z.optional(z.string()),
  domain: z.string(),
  /** No trusted key stood behind the caller's name. */
  unproven: z.optional(z.boolean()),
  /** The label of the call link that rang. */
  link: z.optional(z.string()),
  result: z.enum(RESULTS),
  seconds: z.optional(z.int()),
  /** A missed call that the person has looked at. */
  seen: z.optional(z.boolean()),
});

export type Entry = z.infer<typeof entry>;

/** Newest first. `clears` counts how often it was cleared, and `padding` keeps the section at one length. */
export const history = section(
  'history',
  z.object({ keep: z.boolean(), entries: z.array(entry), clears: z.optional(z.int()), padding: z.string() }),
  { keep: true, entries: [], padding: '' },
);
