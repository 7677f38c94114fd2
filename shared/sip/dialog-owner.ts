/** What a client and its home say to keep a call's dialog when a connection fails. */
import * as z from 'zod/mini';
import { base64url } from '../base/bytes.ts';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';

/** On a client's INVITE or 200: a public key, new for each call, that alone may move its leg. */
export const OWNER_HEADER = 'Sotto-Owner';
/** On an OPTIONS in the dialog, sent over the connection that the leg is to move to: a JWS under that key. */
export const CLAIM_HEADER = 'Sotto-Claim';
const CLAIM_TYPE = 'sotto-claim-v1';

/** RFC 3326, on a BYE: the signalling has ended, but nobody hung up. */
export const SIGNALLING_LOST = 'SIP;cause=410';
export const isSignallingLost = (reason = ''): boolean => /^SIP\s*;\s*cause\s*=\s*410\b/i.test(reason);

const claim = z.object({ callId: z.string(), count: z.int() });

export interface Owner {
  publicKey: string;
  claim(callId: string): Promise<string>;
}

export async function createOwner(): Promise<Owner> {
  const pair = (await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify'])) as {
    publicKey: CryptoKey;
    privateKey: CryptoKey;
  };
  let count = 0;
  return {
    publicKey: base64url(new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey))),
    claim: (callId) => signJson(CLAIM_TYPE, { callId, count: ++count }, pair.privateKey),
  };
}

/** The claim's count, if it is good. It must also be higher than the last, or it is a copy. */
export async function readClaim(jws: string, publicKey: string, callId: string): Promise<number | undefined> {
  try {
    const signed = claim.parse(await verifyJson(CLAIM_TYPE, jws, await importVerifyingKey(publicKey)));
    return signed.callId === callId ? signed.count : undefined;
  } catch {
    return undefined;
  }
}
