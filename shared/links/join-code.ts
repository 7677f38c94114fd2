/**
 * A code with which people ask to join a line: `<origin>/#join=<the line's id and a secret>`. The home never gets the
 * secret. A request is encrypted under it, so the owner knows that its keys came from someone who was given the code.
 */
import { hex } from '@scure/base';
import * as z from 'zod/mini';
import { base64url, fromBase64url, randomBytes } from '../base/bytes.ts';
import { hkdf, sha256 } from '../base/hashes.ts';
import { KEY_LENGTH, pack, unpack } from '../base/layout.ts';
import { percentDecoded } from '../base/percent-decoding.ts';
import { publicKeys } from '../call-keys/account-keys.ts';
import { lock, reading, unlock } from './box.ts';
import { ALIAS_LENGTH } from './link.ts';

const MARK = '#join=';
const REQUEST = 'sotto join request v1';
const REQUEST_BYTES = 256;
/** A version and 48 bytes, in base64url. Whatever follows is punctuation that a mail program took for a part of the link. */
const PACKED = /^[\w-]{66}/;

export interface JoinCode {
  /** The line's. It is a hash of the line's key, so the home cannot put another line in its place. */
  id: string;
  secret: string;
}

const newcomer = z.object({ user: z.string(), keys: publicKeys });
export type Newcomer = z.infer<typeof newcomer>;

export const newJoinSecret = (): string => base64url(randomBytes(KEY_LENGTH));

export const formatJoinCode = (origin: string, { id, secret }: JoinCode): string =>
  `${origin}/${MARK}${pack(hex.decode(id), fromBase64url(secret))}`;

export const isJoinCode = (text: string): boolean => percentDecoded(text).includes(MARK);

export function readJoinCode(text: string): JoinCode | undefined {
  const [packed = ''] = PACKED.exec(percentDecoded(text).split(MARK)[1] ?? '') ?? [];
  try {
    const [id, secret] = unpack(packed, ALIAS_LENGTH, KEY_LENGTH);
    return { id: hex.encode(id), secret: base64url(secret) };
  } catch {
    return undefined;
  }
}

/** Shows the home that the asker has the code, so that strangers cannot fill the owner's list. */
export const ticketOf = async (secret: string): Promise<string> =>
  base64url(await hkdf(fromBase64url(secret), new Uint8Array(), 'sotto join ticket v1', KEY_LENGTH));

/** What the home keeps of a ticket. */
export const ticketHashOf = async (ticket: string): Promise<string> =>
  base64url(await sha256(fromBase64url(ticket)));

export const sealJoinRequest = ({ secret }: JoinCode, who: Newcomer): Promise<string> =>
  lock(REQUEST, fromBase64url(secret), JSON.stringify(newcomer.parse(who)), REQUEST_BYTES);

export const openJoinRequest = (box: string, secret: string): Promise<Newcomer> =>
  reading('bad_join_request', async () =>
    newcomer.parse(JSON.parse(await unlock(REQUEST, fromBase64url(secret), box))),
  );
