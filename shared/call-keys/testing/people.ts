import { base64url, fromBase64url, randomBytes } from '../../base/bytes.ts';
import { createAccountKeys } from '../account-keys.ts';
import { issueCertificate } from '../certificate.ts';
import { openHello, sealHello } from '../hello.ts';
import { newPsk, pskOf } from '../hello-psk.ts';
import { SUCCESSION_LENGTH } from '../succession.ts';

export const NOW = 1_800_000_000;
const SUCCESSION = base64url(randomBytes(SUCCESSION_LENGTH));
const HELLO_SECRET = randomBytes(32);
export const TARGET = '~a-sealed-target';

export async function makeHome(domain) {
  const pair = await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
  const signingKey = base64url(new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey)));
  const certify = (holder) =>
    issueCertificate({ ...holder, succession: holder.succession ?? SUCCESSION }, NOW, pair.privateKey);
  return {
    domain,
    signingKey,
    certify,
    async person(user) {
      const keys = await createAccountKeys();
      const holder = { address: { user, domain }, keys: keys.public, succession: SUCCESSION };
      const certificate = await certify(holder);
      return {
        address: holder.address,
        keys,
        holder,
        certificate,
        fingerprint: randomBytes(32),
        pskFor: (id) => pskOf(HELLO_SECRET, id),
      };
    },
  };
}

export async function greet(caller, callee, shown = true) {
  const psk = await newPsk(1, HELLO_SECRET);
  const sent = await sealHello({ ...caller, shown }, callee.holder, caller.fingerprint, psk);
  const addressed = { text: sent.text, target: TARGET, tag: await sent.tagFor(TARGET) };
  return {
    sent,
    psk,
    addressed,
    open: (change = {}, self = callee) => openHello({ ...addressed, ...change }, self),
  };
}

/** Flips one bit of a base64url value. */
export function flip(text, bit) {
  const bytes = fromBase64url(text);
  bytes[(bit >> 3) % bytes.length] ^= 1 << (bit & 7);
  return base64url(bytes);
}
