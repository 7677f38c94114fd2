import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SEEDED } from '../sealed-id/testing/fixtures.ts';
import * as digest from './digest.ts';

const { formatChallenge, formatCredentials, parseChallenges, parseCredentials } = digest;

/** RFC 7616 section 3.9.1. */
const example = {
  username: 'Mufasa',
  realm: 'http-auth@example.org',
  nonce: '7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v',
  uri: '/dir/index.html',
  nc: '00000001',
  cnonce: 'f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ',
};

test.each([
  ['md5', '8ca523f5e9506fed4657c9700eebdbec'],
  ['sha256', '753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1'],
])('the %s response is that of RFC 7616 section 3.9.1', (algorithm, response) => {
  const hash = (text: string) => createHash(algorithm).update(text).digest('hex');
  const secret = digest.digestSecret(hash, example.username, example.realm, 'Circle of Life');
  expect(digest.responder(hash, 'GET', example)(secret)).toBe(response);
});

const text = fc.string({ unit: fc.constantFrom(...'a1 ,="\\'), minLength: 1 });
const algorithm = fc.constantFrom(...digest.ALGORITHMS);

describe('parseChallenges', () => {
  test('reads back any list of challenges, in order', () => {
    const challenge = fc.record({ realm: text, nonce: text, algorithm, stale: fc.boolean() });
    fc.assert(
      fc.property(fc.array(challenge), (challenges) => {
        expect(parseChallenges(challenges.map(formatChallenge).join(', '))).toEqual(challenges);
      }),
      SEEDED,
    );
  });

  test.each([
    'Digest realm="r",nonce="n",qop="auth"',
    'DIGEST Realm = "r", NONCE = n, qop="auth-int, auth", algorithm=md5, opaque="o", stale=FALSE',
    'Basic realm="other", Digest realm="r", nonce="n", qop="auth", Bearer realm="other"',
  ])('reads %s', (header) => {
    expect(parseChallenges(header)).toEqual([{ realm: 'r', nonce: 'n', algorithm: 'MD5', stale: false }]);
  });

  test.each([
    'Digest realm="r", nonce="n"',
    'Digest realm="r", nonce="n", qop="auth-int"',
    'Digest realm="r", nonce="n", qop="auth", algorithm=MD5-sess',
    'Digest realm="r", qop="auth", nonce="n',
    'Basic realm="r", nonce="n", qop="auth"',
  ])('leaves out %s', (header) => {
    expect(parseChallenges(header)).toEqual([]);
  });
});

describe('parseCredentials', () => {
  const credentials = { ...example, algorithm: 'MD5', response: 'abc' } as const;
  const header = formatCredentials(credentials);

  test('reads back any credentials', () => {
    const fields = fc.record({
      username: text,
      realm: text,
      nonce: text,
      uri: text,
      cnonce: text,
      algorithm,
    });
    fc.assert(
      fc.property(fields, (any) => {
        expect(parseCredentials(formatCredentials({ ...credentials, ...any }))).toEqual([
          { ...credentials, ...any },
        ]);
      }),
      SEEDED,
    );
  });

  test('bears with a phone that quotes qop, omits the algorithm and writes upper case', () => {
    const sloppy = header.replace('algorithm=MD5, qop=auth', 'qop="auth"').replace('"abc"', '"ABC"');
    expect(parseCredentials(sloppy)).toEqual([credentials]);
  });

  test.each(['username', 'realm', 'nonce', 'uri', 'qop', 'nc', 'cnonce', 'response'])('needs %s', (name) => {
    expect(parseCredentials(header.replace(` ${name}=`, ' other='))).toEqual([]);
  });

  test.each(['1', '000000001', '0000000g'])('refuses the nonce count %s', (nc) => {
    expect(parseCredentials(formatCredentials({ ...credentials, nc }))).toEqual([]);
  });
});
