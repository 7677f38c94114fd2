import type { Generated, Kysely } from 'kysely';
import type { LinkTables } from './link-tables.ts';
import type { MessageTables } from './message-tables.ts';
import type { OperatorTables } from './migrations/005-operators.ts';
import type { ClusterTables } from './migrations/006-cluster.ts';
import type { PostdatedTables } from './migrations/007-postdated.ts';

export interface Tables extends ClusterTables, LinkTables, MessageTables, OperatorTables, PostdatedTables {
  accounts: {
    user: string;
    /**
     * SHA-256 of the verifier, or null until an invitation is accepted. The verifier is OPAQUE's record, which
     * `opaque_record` holds encrypted. An account of release 0.1.0 has none until its next sign-in, and its verifier is a
     * key that the browser derives from the password.
     */
    sign_in_hash: string | null;
    opaque_record: string | null;
    /** 1 or 0. */
    disabled: Generated<number>;
    /** It changes whenever the user's lines or messages do. */
    news: Generated<number>;
  };
  invitations: { user: string; token_hash: string; seed: string; expires: number };
  devices: {
    id: string;
    user: string;
    /** A browser signed in; a phone was added by the operator. */
    kind: 'browser' | 'phone';
    /** Digest's H(A1), for each algorithm. */
    sha256: string;
    md5: string;
    /** Unix milliseconds. */
    created: number;
    /** See `shared/vault/device-keys.ts`. The handed key is wrapped once more, under a key from `keys.json`. */
    record: string | null;
    handed_key: string | null;
    later_sign_in: number | null;
  };
  /** Each is encrypted under a key from `keys.json`. */
  secrets: { name: string; wrapped: string };
  /** The public keys are raw, in base64url. The blob is encrypted under a key that only browsers have. */
  vaults: {
    user: string;
    sealing_key: string;
    signing_key: string;
    revision: number;
    blob: string;
    /** SHA-256 of the key that the browser derives from the recovery code, and the vault's key sealed to that code. */
    recovery_hash: string | null;
    sealed_key: string | null;
    /** Both are null until the keys are renewed. The second has the earlier sealing keys, with spaces between them. */
    succession: string | null;
    earlier_keys: string | null;
  };
  relays: {
    name: string;
    /** JSON: a `Site`. */
    site: string;
    /** Until it joins, a relay has an invitation; then a key and, unless it is the embedded one, a password. */
    invitation_hash: string | null;
    expires: number | null;
    public_key: string | null;
    password_hash: string | null;
    /** From its last report: a JSON list of relay ids, and the time. */
    reaches: string;
    seen: number | null;
  };
  /** Names of relays, with `a` before `b`. */
  relay_links: { a: string; b: string; cost: number };
  /** JSON: this domain's `Terms`, and the other's `Offer`. */
  relay_shares: { domain: string; ours: string; theirs: string | null };
  /** RFC 8030's endpoint, and the VAPID pair that its browser made for it. */
  push_subscriptions: {
    device: string;
    endpoint: string;
    p256dh: string | null;
    auth: string | null;
    public_key: string;
    private_key: string;
  };
  peers: { domain: string; url: string; via: string | null; ca: string | null };
}

export type Database = Kysely<Tables>;
