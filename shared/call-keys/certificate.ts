/** A home's word that an address has these keys. Every certificate has one length, whatever the name. */

import { type Address, isUser } from '../base/address.ts';
import {
  type Bytes,
  base64url,
  concat,
  equalBytes,
  fromBase64url,
  fromUtf8,
  utf8,
  viewOf,
} from '../base/bytes.ts';
import { KEY_LENGTH, SIGNATURE_LENGTH, split } from '../base/layout.ts';
import { ACCOUNT_LIMITS } from '../base/limits.ts';
import { importVerifyingKey } from '../base/signatures.ts';
import type { PublicKeys } from './account-keys.ts';
import { CallKeyError, orRefuse } from './errors.ts';
import { SUCCESSION_LENGTH } from './succession.ts';

/** In seconds. A certificate is made for one call, but two homes' clocks may differ by five minutes. */
export const CERTIFICATE_LIFETIME = 900;

const EXPIRES_LENGTH = 4;
const SUBJECT_END = EXPIRES_LENGTH + ACCOUNT_LIMITS.userLength + 2 * KEY_LENGTH;
const BODY_LENGTH = SUBJECT_END + SUCCESSION_LENGTH;
export const CERTIFICATE_LENGTH = BODY_LENGTH + SIGNATURE_LENGTH;

export interface Holder {
  address: Address;
  keys: PublicKeys;
  /** From a certificate: see `succession.ts`. */
  succession?: string;
  /** Pinned keys that `succession` has been found to lead on from. */
  replaces?: PublicKeys;
}

/** A domain and its long-term key, as its verified document gives them. */
export interface Issuer {
  domain: string;
  signingKey: string;
}

/** The domain is signed but not carried: a verifier always knows which one it expects. */
const signedPart = (domain: string, body: Bytes) => concat(utf8(`sotto certificate v2\0${domain}\0`), body);

const subjectOf = ({ address, keys }: Holder) =>
  concat(
    utf8(address.user.padEnd(ACCOUNT_LIMITS.userLength, '\0')),
    fromBase64url(keys.sealing),
    fromBase64url(keys.signing),
  );

/** Whether a certificate names this user and both of these keys. It says nothing of the signature. */
export const isCertificateOf = (holder: Holder, certificate: Bytes): boolean =>
  equalBytes(certificate.subarray(EXPIRES_LENGTH, SUBJECT_END), subjectOf(holder));

export async function issueCertificate(
  holder: Holder & { succession: string },
  now: number,
  key: CryptoKey,
): Promise<Bytes> {
  const expires = new Uint8Array(EXPIRES_LENGTH);
  viewOf(expires).setUint32(0, now + CERTIFICATE_LIFETIME);
  const body = concat(expires, subjectOf(holder), fromBase64url(holder.succession));
  const signature = await crypto.subtle.sign('Ed25519', key, signedPart(holder.address.domain, body));
  return concat(body, new Uint8Array(signature));
}

/** `now` is the verifier's home's clock, never the device's. */
export const verifyCertificate = (certificate: Bytes, issuer: Issuer, now: number): Promise<Holder> =>
  orRefuse('bad_certificate', async () => {
    const [body, signature] = split(certificate, BODY_LENGTH, SIGNATURE_LENGTH);
    const [expires, name, sealing, signing, succession] = split(
      body,
      EXPIRES_LENGTH,
      ACCOUNT_LIMITS.userLength,
      KEY_LENGTH,
      KEY_LENGTH,
      SUCCESSION_LENGTH,
    );
    const key = await importVerifyingKey(issuer.signingKey);
    const signed = await crypto.subtle.verify('Ed25519', key, signature, signedPart(issuer.domain, body));
    const user = fromUtf8(name).replace(/\0+$/, '');
    const remaining = viewOf(expires).getUint32(0) - now;
    if (!signed || !isUser(user) || remaining <= 0 || remaining > 2 * CERTIFICATE_LIFETIME) {
      throw new CallKeyError('bad_certificate');
    }
    return {
      address: { user, domain: issuer.domain },
      keys: { sealing: base64url(sealing), signing: base64url(signing) },
      succession: base64url(succession),
    };
  });
