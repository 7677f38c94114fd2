/**
 * A line as its home keeps it: a roster that an owner signed, under a key that is new for every edition,
 * and for each member a grant of that key. The home can read neither, and sign nothing.
 */
import { hex } from '@scure/base';
import { base64url, concat, fromBase64url, randomBytes, utf8 } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';
import { hpke } from '../base/hpke.ts';
import { KEY_LENGTH, pack, split, TAG_LENGTH, unpack } from '../base/layout.ts';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import {
  type AccountKeys,
  createAccountKeys,
  openingKeyOf,
  sameKeys,
  signingKeyOf,
} from '../call-keys/account-keys.ts';
import type { LineUpdate, StoredLine } from './api.ts';
import { lock, reading, unlock } from './box.ts';
import { sealCard } from './card.ts';
import { ticketHashOf, ticketOf } from './join-code.ts';
import { ALIAS_LENGTH } from './link.ts';
import { type Member, type Roster, roster, sealingPairOf } from './roster.ts';

const ROSTER = 'sotto roster v1';
const FOUNDER = 'sotto line founder v1';
const ROSTER_STEP = 4096;
const GRANT = { info: utf8('sotto line grant v1') };

export interface Line {
  id: string;
  /** The public half of the line's signing key, which its links hold. */
  pin: string;
  /** The private half. Only owners have it. */
  signing?: string;
  roster: Roster;
}

export type OwnedLine = Required<Line>;

interface Self {
  user: string;
  keys: AccountKeys;
}

/** So nobody can pass another line off under a known id. */
const idOf = async (pin: string) =>
  hex.encode(await hkdf(fromBase64url(pin), new Uint8Array(), 'sotto line id v1', ALIAS_LENGTH));

export const founderOf = async ({ user, keys }: Self, pin: string): Promise<Roster['founder']> => ({
  user,
  keys: keys.public,
  proof: await signJson(FOUNDER, { pin }, await signingKeyOf(keys)),
});

export async function foundLine(self: Self, names: Pick<Roster, 'name' | 'greeting'>): Promise<OwnedLine> {
  const keys = await createAccountKeys();
  const pin = keys.public.signing;
  const who = { user: self.user, keys: self.keys.public };
  return {
    id: await idOf(pin),
    pin,
    signing: keys.private.signing,
    roster: {
      ...names,
      edition: 0,
      founder: await founderOf(self, pin),
      sealing: [sealingPairOf(keys)],
      members: [{ ...who, owner: true }],
      links: [],
    },
  };
}

/** The line's keys in the form of an account's, newest first. A member's lack the private signing key. */
export const keysOf = ({ pin, signing = '', roster }: Line): AccountKeys[] =>
  roster.sealing.map((pair) => ({
    public: { sealing: pair.public, signing: pin },
    private: { sealing: pair.private, signing },
  }));

export async function sealLine(line: OwnedLine, revision: number): Promise<LineUpdate> {
  const keys = keysOf(line)[0] as AccountKeys;
  const { joinSecret } = line.roster;
  const secret = randomBytes(KEY_LENGTH);
  const signed = await signJson(ROSTER, roster.parse(line.roster), await signingKeyOf(keys));

  async function grantTo({ user, keys: { sealing }, owner }: Member) {
    const signing = owner ? fromBase64url(line.signing) : new Uint8Array(KEY_LENGTH);
    const publicKey = await hpke.DeserializePublicKey(fromBase64url(sealing));
    const sealed = await hpke.Seal(publicKey, concat(secret, fromBase64url(line.pin), signing), GRANT);
    return { user, sealing, owner, grant: pack(sealed.encapsulatedSecret, sealed.ciphertext) };
  }

  return {
    id: line.id,
    revision,
    card: await sealCard(keys, line.roster.greeting, line.roster.renewals),
    roster: await lock(ROSTER, secret, signed, ROSTER_STEP),
    members: await Promise.all(line.roster.members.map(grantTo)),
    ticketHash: joinSecret && (await ticketHashOf(await ticketOf(joinSecret))),
  };
}

export const openLine = (stored: Pick<StoredLine, 'id' | 'roster' | 'grant'>, self: Self): Promise<Line> =>
  reading('bad_roster', async () => {
    const [enc, sealed] = unpack(stored.grant, KEY_LENGTH, 3 * KEY_LENGTH + TAG_LENGTH);
    const granted = await hpke.Open(await openingKeyOf(self.keys), enc, sealed, GRANT);
    const [secret, pinBytes, signing] = split(granted, KEY_LENGTH, KEY_LENGTH, KEY_LENGTH);
    const pin = base64url(pinBytes);
    const signed = await unlock(ROSTER, secret, stored.roster);
    const opened = roster.parse(await verifyJson(ROSTER, signed, await importVerifyingKey(pin)));

    const { founder, members } = opened;
    const founded = await verifyJson(FOUNDER, founder.proof, await importVerifyingKey(founder.keys.signing));
    const own = members.find(({ user, keys }) => user === self.user && sameKeys(keys, self.keys.public));
    if (!own || (founded as { pin: unknown }).pin !== pin || (await idOf(pin)) !== stored.id) {
      throw new RangeError('The roster is of another line or for other people');
    }
    return { id: stored.id, pin, roster: opened, ...(own.owner && { signing: base64url(signing) }) };
  });
