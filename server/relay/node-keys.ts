import { createPrivateKey, hkdfSync } from 'node:crypto';
import type { Keys } from '../home/keys/keys-file.ts';

/** What comes before the 32 bytes of an X25519 private key in PKCS #8 (RFC 8410 section 7). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b656e04220420', 'hex');

/**
 * In a cluster these follow from the domain's keys, in place of a file of each node's own: every node must mint the
 * same TURN credentials, and no two may run a relay with one key, though one's folder is a copy of the other's.
 */
export function relayKeysOf({ masterSecret }: Keys, node: string) {
  const derive = (use: string) =>
    Buffer.from(hkdfSync('sha256', masterSecret, '', `sotto relay v1\0${use}`, 32));
  const key = Buffer.concat([PKCS8_PREFIX, derive(`key\0${node}`)]);
  const { d, x } = createPrivateKey({ key, format: 'der', type: 'pkcs8' }).export({ format: 'jwk' });
  return { privateKey: d as string, publicKey: x as string, turn: derive('turn').toString('base64url') };
}
