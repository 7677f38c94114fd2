import { createPrivateKey, hkdfSync } from 'node:crypto';
import type { Bytes } from '../../../shared/base/bytes.ts';
import type { PublicKeys } from '../../../shared/call-keys/account-keys.ts';
import { issueCertificate } from '../../../shared/call-keys/certificate.ts';
import { SUCCESSION_LENGTH } from '../../../shared/call-keys/succession.ts';
import { now } from '../../base/clock.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import type { Vaults } from './vaults.ts';

/** What comes before the 32 bytes of a private key in PKCS #8 (RFC 8410 section 7). */
const PKCS8_PREFIX = {
  sealing: Buffer.from('302e020100300506032b656e04220420', 'hex'),
  signing: Buffer.from('302e020100300506032b657004220420', 'hex'),
};

/** Gives a certificate for any valid user ID. */
export type Certifier = (user: string) => Promise<Bytes>;

/** A user who does not exist, or has no keys yet, gets a decoy: the same each time, and real points of each curve. */
export function createCertifier(
  { config, keys, vaults }: DataFolder & { vaults: Vaults },
  signingKey: CryptoKey,
): Certifier {
  function decoy(user: string, use: keyof PublicKeys): string {
    const seed = hkdfSync('sha256', keys.masterSecret, '', `sotto decoy v1\0${use}\0${user}`, 32);
    const key = Buffer.concat([PKCS8_PREFIX[use], Buffer.from(seed)]);
    return createPrivateKey({ key, format: 'der', type: 'pkcs8' }).export({ format: 'jwk' }).x as string;
  }
  return async (user) => {
    // Made for everyone, so that the work is the same.
    const decoys = { sealing: decoy(user, 'sealing'), signing: decoy(user, 'signing') };
    const filler = hkdfSync(
      'sha256',
      keys.masterSecret,
      '',
      `sotto decoy v1\0succession\0${user}`,
      SUCCESSION_LENGTH,
    );
    const { succession, ...own } = (await vaults.keysOf(user)) ?? { ...decoys, succession: null };
    const holder = {
      address: { user, domain: config.domain },
      keys: own,
      succession: succession ?? Buffer.from(filler).toString('base64url'),
    };
    return issueCertificate(holder, now(), signingKey);
  };
}
