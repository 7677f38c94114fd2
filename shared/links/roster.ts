/** A line as its members know it, and the changes that an owner can make. Nothing here is stored or sent. */
import * as z from 'zod/mini';
import { countedUp } from '../base/counting.ts';
import { LINK_LIMITS } from '../base/limits.ts';
import { type AccountKeys, createAccountKeys, publicKeys, rawKey } from '../call-keys/account-keys.ts';
import { handle } from './api.ts';
import { shortText } from './card.ts';

/** A caller who waits has sealed their hello already, so a few earlier keys must still open it. */
const KEPT_KEYS = 4;

/** The objects are loose, so that an owner's release keeps the fields that a later one added. */
const member = z.looseObject({ user: z.string(), keys: publicKeys, owner: z.boolean() });

export const roster = z.looseObject({
  /** Counts the changes, where the home cannot turn it back unseen. */
  edition: z.int(),
  name: shortText,
  greeting: shortText,
  /** `proof` is the founder's signature over the line's signing key. */
  founder: z.looseObject({
    user: z.string(),
    keys: publicKeys,
    proof: z.string(),
    succession: z.optional(z.string()),
  }),
  /** The line's X25519 keys, newest first. */
  sealing: z.array(z.object({ public: rawKey, private: rawKey })).check(z.minLength(1)),
  /** How often a new one was added. */
  renewals: z.optional(z.int()),
  members: z.array(member).check(z.maxLength(LINK_LIMITS.members)),
  links: z.array(z.looseObject({ alias: handle, label: shortText })).check(z.maxLength(LINK_LIMITS.links)),
  /** Of the join code, while the line has one. */
  joinSecret: z.optional(rawKey),
});

export type Member = z.infer<typeof member>;
export type Roster = z.infer<typeof roster>;

export const sealingPairOf = (keys: AccountKeys) => ({
  public: keys.public.sealing,
  private: keys.private.sealing,
});

export async function withNewKey(line: Roster): Promise<Roster> {
  const sealing = [sealingPairOf(await createAccountKeys()), ...line.sealing].slice(0, KEPT_KEYS);
  return { ...line, sealing, renewals: countedUp(line.renewals) };
}

const without = ({ members }: Roster, user: string) => members.filter((other) => other.user !== user);

/** The join code goes too, since the member knows it. */
export const withoutMember = (line: Roster, user: string): Promise<Roster> =>
  withNewKey({ ...line, members: without(line, user), joinSecret: undefined });

/** If this replaces someone's earlier keys, whoever has those is removed. */
export async function withMember(line: Roster, joining: Member): Promise<Roster> {
  const replaces = line.members.some(({ user }) => user === joining.user);
  const rest = replaces ? await withoutMember(line, joining.user) : line;
  return { ...rest, members: [...rest.members, joining] };
}
