import { describe, expect, test } from 'vitest';
import { base64url } from '../base/bytes.ts';
import { signJson } from '../base/signatures.ts';
import { LIFETIME } from '../sealed-id/format.ts';
import { domain, now } from '../sealed-id/testing/fixtures.ts';
import { type DomainStatement, sealingKeyOf, signDocument, verifyDocument } from './domain-document.ts';

async function createSigner() {
  const pair = (await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify'])) as CryptoKeyPair;
  const signingKey = base64url(new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey)));
  return { key: pair.privateKey, signingKey };
}

const [home, stranger] = [await createSigner(), await createSigner()];
const statement: DomainStatement = {
  version: 1,
  domain,
  keys: [
    { suite: 'future', id: 1, publicKey: 'AAAA', notAfter: now + 9999 },
    { suite: 'ecies', id: 2, publicKey: 'BBBB', notAfter: now + LIFETIME },
    { suite: 'ecies', id: 3, publicKey: 'CCCC', notAfter: now + 9999 },
  ],
  sip: `sips:${domain}`,
  signingKey: home.signingKey,
  expires: now + 1,
};
const document = await signDocument(statement, home.key);

describe('verifyDocument', () => {
  test('gives the signed fields, whatever stands beside them', async () => {
    expect(await verifyDocument(document, domain, now)).toEqual(document);
    const edited = { ...document, keys: [], sip: 'sip:miniluv.org', ca: 'added' };
    expect(await verifyDocument(edited, domain, now)).toEqual(document);
  });

  test("refuses another domain's document", async () => {
    await expect(verifyDocument(document, 'miniluv.org', now)).rejects.toMatchObject({
      code: 'wrong_domain',
    });
  });

  test('refuses a document from the second in which it expires', async () => {
    await expect(verifyDocument(document, domain, now + 1)).rejects.toMatchObject({ code: 'expired' });
  });

  test.each<[string, () => unknown]>([
    ['null', () => null],
    ['a document without a signature', () => statement],
    ["a stranger's signature", () => signDocument(statement, stranger.key)],
    [
      "a stranger's signature over the pinned key",
      async () => ({ ...(await signDocument(statement, stranger.key)), signingKey: stranger.signingKey }),
    ],
    [
      'a signature made for another purpose',
      async () => ({ ...statement, signature: await signJson('other', statement, home.key) }),
    ],
    ['another version', () => signDocument({ ...statement, version: 2 as 1 }, home.key)],
  ])('refuses %s', async (_, make) => {
    await expect(verifyDocument(await make(), domain, now)).rejects.toMatchObject({ code: 'invalid' });
  });
});

test('sealingKeyOf takes the first key of the suite that outlasts the ID', () => {
  expect(sealingKeyOf(statement, 'ecies', now)).toEqual({ suite: 'ecies', id: 2, publicKey: 'BBBB' });
  expect(sealingKeyOf(statement, 'ecies', now + 1)?.id).toBe(3);
  expect(sealingKeyOf(statement, 'ecies', now + 9999)).toBeUndefined();
  expect(sealingKeyOf(statement, 'rsa', now)).toBeUndefined();
});
