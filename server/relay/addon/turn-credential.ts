/** TURN credentials, as `src/relay/access/grant.rs` and `auth.rs` read them. They need no addon. */
import { createCipheriv, createHmac, hash, hkdfSync, randomBytes } from 'node:crypto';
import type { TurnCredential } from '../../../shared/api/home.ts';
import { RelayError } from './relay-error.ts';

/** What `RelayNode.id` must match. */
const RELAY_ID = /^[a-z0-9._-]{1,64}$/;
const FLAGS = { outside: 1, withAliases: 2 };
const BYTES = { tag: 4, key: 16, member: 8, nonce: 12 };
const LARGEST_POOL = 0xffff;

export interface TurnGrant {
  /** One of the access relay's `secrets`. */
  secret: string;
  /** The id of the relay at which the allocation ends; it may be the access relay itself. */
  exit: string;
  /**
   * Whether the other party may be anywhere but at the same exit: at another exit, or not relayed. Each
   * allocation then takes one of the exit's `ports`. Otherwise it reaches that exit's allocations only.
   */
  outside?: boolean;
  /**
   * In seconds since 1970, at most 25 hours ahead. No allocation is made later; one that was made can be
   * refreshed until it is 12 hours old.
   */
  expires: number;
  /** 16 bytes in base64url. With it, the client names every address by its alias: see `shared/relay/alias.ts`. */
  aliasKey?: string | undefined;
  /** How many allocations with this `exit` and `outside` the access relay may hold, for all its clients together. */
  poolSize?: number;
  /** Whose allocation it is. In a full pool, the member that holds most gives way. The relay learns only a hash. */
  member?: string;
}

/**
 * A credential for one party to one call, as the fields of an `RTCIceServer`. The username is the expiry and the
 * sealed grant, and the password is its HMAC (draft-uberti-behave-turn-rest-00, section 2.2).
 */
export function mintTurnCredential(grant: TurnGrant): TurnCredential {
  const { secret, exit, expires } = grant;
  if (!RELAY_ID.test(exit) || !Number.isSafeInteger(expires) || expires < 0) {
    throw new RelayError('relay_config', 'A TURN credential needs a relay id and a time in whole seconds.');
  }
  const username = `${expires}:${seal(secret, encode(grant))}`;
  return { username, credential: createHmac('sha1', secret).update(username).digest('base64') };
}

/** Every grant has the same length. */
function encode({ exit, outside, aliasKey, poolSize = LARGEST_POOL, member }: TurnGrant): Buffer {
  const size = Buffer.alloc(2);
  size.writeUInt16BE(poolSize);
  return Buffer.concat([
    hash('sha256', exit, 'buffer').subarray(0, BYTES.tag),
    Buffer.of((outside ? FLAGS.outside : 0) | (aliasKey ? FLAGS.withAliases : 0)),
    aliasKey ? Buffer.from(aliasKey, 'base64url') : Buffer.alloc(BYTES.key),
    size,
    member ? hash('sha256', member, 'buffer').subarray(0, BYTES.member) : randomBytes(BYTES.member),
  ]);
}

function seal(secret: string, text: Buffer): string {
  const key = Buffer.from(hkdfSync('sha256', secret, 'sotto relay v1 credential', 'grant', BYTES.key));
  const nonce = randomBytes(BYTES.nonce);
  const cipher = createCipheriv('aes-128-gcm', key, nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString(
    'base64url',
  );
}
