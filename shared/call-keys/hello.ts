/** Step 1: the offer's `a=sotto-hello`, sealed to the callee's account key. */
import { type Address, formatAddress } from '../base/address.ts';
import {
  type Bytes,
  base64url,
  concat,
  equalBytes,
  fromBase64url,
  randomBytes,
  utf8,
} from '../base/bytes.ts';
import { sha256 } from '../base/hashes.ts';
import { hpke } from '../base/hpke.ts';
import { KEY_LENGTH, pack, SIGNATURE_LENGTH, split, TAG_LENGTH, unpack } from '../base/layout.ts';
import { importVerifyingKey } from '../base/signatures.ts';
import { isSealed } from '../sealed-id/format.ts';
import { type AccountKeys, openingKeyOf, signingKeyOf } from './account-keys.ts';
import {
  CERTIFICATE_LENGTH,
  type Holder,
  type Issuer,
  isCertificateOf,
  verifyCertificate,
} from './certificate.ts';
import { CallKeyError, orRefuse } from './errors.ts';
import { type HelloPsk, PSK_ID_LENGTH } from './hello-psk.ts';

/** The fresh key, the fingerprint and the commitment. */
const TERMS_LENGTH = 3 * KEY_LENGTH;
const CLAIM_LENGTH = CERTIFICATE_LENGTH + SIGNATURE_LENGTH;
const TARGET_TAG_LENGTH = 16;
const PSK = utf8('answer');

export interface Caller {
  address: Address;
  keys: AccountKeys;
  certificate: Bytes;
  shown: boolean;
}

/** What the caller keeps until the answer comes. */
export interface SentHello {
  text: string;
  fresh: { privateKey: CryptoKey; publicKey: CryptoKey };
  psk: Uint8Array;
  /** The value behind the commitment. */
  opening: Bytes;
  /** Ties the hello to the user part that the INVITE is addressed to. */
  tagFor(target: string): Promise<string>;
}

export interface ReceivedHello {
  text: string;
  freshKey: Bytes;
  psk: Uint8Array;
  fingerprint: Bytes;
  commitment: Bytes;
  /** Nothing for a hidden caller. Throws if the name is not one that `issuer`, the domain in From, vouches for. */
  identify(issuer: Issuer | undefined, now: number): Promise<Holder | undefined>;
}

export const commitTo = (opening: Bytes): Promise<Bytes> =>
  sha256(concat(utf8('sotto commitment v1\0'), opening));

/**
 * With the address in it, nobody can pass a callee's key off as their own and send the call on to them.
 * With both keys, matching words vouch for the signing key too, which a callee never uses.
 */
const infoOf = ({ address, keys }: Holder) =>
  concat(
    utf8(`sotto hello v1\0${formatAddress(address)}\0`),
    fromBase64url(keys.sealing),
    fromBase64url(keys.signing),
  );

const signedPart = (callee: Holder, terms: Bytes, certificate: Bytes) =>
  concat(infoOf(callee), terms, certificate);

/**
 * Without this tag, a proxy could send a captured hello to one guess after another and see who rings.
 * It cannot be inside the hello, because a sealed target is made after the body. A clear target needs no
 * hiding, and the callee's home does not pass it on.
 */
const targetTag = (
  context: { Export(label: Uint8Array, length: number): Promise<Uint8Array> },
  target: string,
) => context.Export(utf8(`target\0${isSealed(target) ? target : ''}`), TARGET_TAG_LENGTH);

export async function sealHello(
  caller: Caller,
  callee: Holder,
  fingerprint: Bytes,
  psk: HelloPsk,
): Promise<SentHello> {
  // The callee pins what is signed here. A home that put its own sealing key in would get that verified.
  if (!isCertificateOf({ address: caller.address, keys: caller.keys.public }, caller.certificate)) {
    throw new CallKeyError('bad_certificate');
  }
  return seal(callee, fingerprint, psk, async (terms) => {
    // A hidden caller signs too, so that the time this takes does not show the choice.
    const signed = signedPart(callee, terms, caller.certificate);
    const signature = await crypto.subtle.sign('Ed25519', await signingKeyOf(caller.keys), signed);
    const claim = concat(caller.certificate, new Uint8Array(signature));
    return caller.shown ? claim : claim.fill(0);
  });
}

/** A guest has no name to claim, and so none that a pre-shared key would protect. `callee` is a link: its alias, and the keys of its card. */
export const sealGuestHello = (callee: Holder, fingerprint: Bytes): Promise<SentHello> =>
  seal(callee, fingerprint, undefined, async () => new Uint8Array());

async function seal(
  callee: Holder,
  fingerprint: Bytes,
  psk: HelloPsk | undefined,
  claimFor: (terms: Bytes) => Promise<Bytes>,
): Promise<SentHello> {
  const fresh = await hpke.GenerateKeyPair();
  const opening = randomBytes(KEY_LENGTH);
  const terms = concat(await hpke.SerializePublicKey(fresh.publicKey), fingerprint, await commitTo(opening));
  const claim = await claimFor(terms);
  const publicKey = await hpke.DeserializePublicKey(fromBase64url(callee.keys.sealing));
  const { encapsulatedSecret, ctx } = await hpke.SetupSender(publicKey, { info: infoOf(callee), ...psk });
  return {
    text: pack(psk?.pskId ?? new Uint8Array(), encapsulatedSecret, await ctx.Seal(concat(terms, claim))),
    fresh,
    psk: await ctx.Export(PSK, KEY_LENGTH),
    opening,
    tagFor: async (target) => base64url(await targetTag(ctx, target)),
  };
}

/** `pskFor` is missing for a link, whose hellos come from guests. */
export const openHello = (
  { text, target, tag }: { text: string; target: string; tag: string },
  self: { address: Address; keys: AccountKeys; pskFor?: ((pskId: Bytes) => Promise<Bytes>) | undefined },
): Promise<ReceivedHello> =>
  orRefuse('bad_hello', async () => {
    const [idLength, claimLength] = self.pskFor ? [PSK_ID_LENGTH, CLAIM_LENGTH] : [0, 0];
    const [pskId, enc, sealed] = unpack(text, idLength, KEY_LENGTH, TERMS_LENGTH + claimLength + TAG_LENGTH);
    const psk = self.pskFor && { pskId, psk: await self.pskFor(pskId) };
    const callee = { address: self.address, keys: self.keys.public };
    const ctx = await hpke.SetupRecipient(await openingKeyOf(self.keys), enc, {
      info: infoOf(callee),
      ...psk,
    });
    // Checked first: a hello for someone else and one under another target fail at the same point.
    if (!equalBytes(await targetTag(ctx, target), fromBase64url(tag))) throw new CallKeyError('bad_hello');
    const [terms, claim] = split(await ctx.Open(sealed), TERMS_LENGTH, claimLength);
    const [freshKey, fingerprint, commitment] = split(terms, KEY_LENGTH, KEY_LENGTH, KEY_LENGTH);
    return {
      text,
      freshKey,
      psk: await ctx.Export(PSK, KEY_LENGTH),
      fingerprint,
      commitment,
      identify: async (issuer, now) =>
        claim.some(Boolean) ? verifyClaim(claim, terms, callee, issuer, now) : undefined,
    };
  });

const verifyClaim = (claim: Bytes, terms: Bytes, callee: Holder, issuer: Issuer | undefined, now: number) =>
  orRefuse('bad_certificate', async () => {
    if (!issuer) throw new CallKeyError('bad_certificate');
    const [certificate, signature] = split(claim, CERTIFICATE_LENGTH, SIGNATURE_LENGTH);
    const caller = await verifyCertificate(certificate, issuer, now);
    const key = await importVerifyingKey(caller.keys.signing);
    const signed = await crypto.subtle.verify(
      'Ed25519',
      key,
      signature,
      signedPart(callee, terms, certificate),
    );
    if (!signed) throw new CallKeyError('bad_certificate');
    return caller;
  });
