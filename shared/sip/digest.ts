/** Digest authentication with `qop=auth` (RFC 7616, and RFC 8760 for SIP). */

export const ALGORITHMS = ['SHA-256', 'MD5'] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

/** The algorithm's hash of some text, in lower-case hexadecimal. Each platform brings its own. */
export type Hash = (text: string) => string;

export interface Challenge {
  realm: string;
  nonce: string;
  algorithm: Algorithm;
  /** The nonce was old or used, so the same credentials may be tried again. */
  stale: boolean;
}

export interface Credentials {
  /** The same bytes as the user part of From: a pseudonym, except in plain mode. */
  username: string;
  realm: string;
  nonce: string;
  algorithm: Algorithm;
  uri: string;
  nc: string;
  cnonce: string;
  response: string;
}

/** H(A1) of RFC 7616 section 3.4.2. It is made from the real user ID, whatever the username says. */
export const digestSecret = (hash: Hash, user: string, realm: string, password: string): string =>
  hash(`${user}:${realm}:${password}`);

/** RFC 7616 section 3.4.1, as a function of the secret, so that a server can try each of a user's devices. */
export function responder(
  hash: Hash,
  method: string,
  { uri, nonce, nc, cnonce }: Pick<Credentials, 'uri' | 'nonce' | 'nc' | 'cnonce'>,
): (secret: string) => string {
  const request = `${nonce}:${nc}:${cnonce}:auth:${hash(`${method}:${uri}`)}`;
  return (secret) => hash(`${secret}:${request}`);
}

/**
 * A response covers its client nonce but not its username. This client nonce ties the two together, so a
 * proxy cannot put a guessed name in a pseudonym's place and see whether the response still holds.
 */
export const cnonceFor = (hash: Hash, username: string, nonce: string): string =>
  `~${hash(`${username}:${nonce}`).slice(0, 32)}`;

/** Other clients' nonces are plain random text, and tie nothing. */
export const keepsUsername = (hash: Hash, { cnonce, username, nonce }: Credentials): boolean =>
  !/^~[\da-f]{32}$/.test(cnonce) || cnonce === cnonceFor(hash, username, nonce);

const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;

export const formatChallenge = ({ realm, nonce, algorithm, stale }: Challenge): string =>
  `Digest realm=${quote(realm)}, nonce=${quote(nonce)}, algorithm=${algorithm}, qop="auth"` +
  (stale ? ', stale=true' : '');

export const formatCredentials = (c: Credentials): string =>
  `Digest username=${quote(c.username)}, realm=${quote(c.realm)}, nonce=${quote(c.nonce)}, ` +
  `uri=${quote(c.uri)}, algorithm=${c.algorithm}, qop=auth, nc=${c.nc}, cnonce=${quote(c.cnonce)}, ` +
  `response=${quote(c.response)}`;

/** Reads a header's value, or several joined by commas. Challenges that cannot be answered are left out. */
export function parseChallenges(header: string): Challenge[] {
  return parseParameters(header).flatMap((params) => {
    const { realm, nonce, qop, stale } = params;
    const algorithm = algorithmOf(params);
    if (!realm || !nonce || !algorithm || !qop?.split(',').some((each) => each.trim() === 'auth')) return [];
    return { realm, nonce, algorithm, stale: stale?.toLowerCase() === 'true' };
  });
}

/** Reads a header's value, or several joined by commas. Incomplete credentials are left out. */
export function parseCredentials(header: string): Credentials[] {
  return parseParameters(header).flatMap((params) => {
    const { username, realm, nonce, uri, qop, nc = '', cnonce, response } = params;
    const algorithm = algorithmOf(params);
    if (!username || !realm || !nonce || !uri || !cnonce || !response || !algorithm) return [];
    if (qop !== 'auth' || !/^[\da-f]{8}$/i.test(nc)) return [];
    return { username, realm, nonce, algorithm, uri, nc, cnonce, response: response.toLowerCase() };
  });
}

type Parameters = Record<string, string | undefined>;

const algorithmOf = ({ algorithm = 'MD5' }: Parameters) =>
  ALGORITHMS.find((known) => known === algorithm.toUpperCase());

/** A parameter, or else the name of a scheme, which opens the next set of parameters. */
const ITEM = /[\s,]*([\w-]+)(?:\s*=\s*(?:"([^"\\]*(?:\\.[^"\\]*)*)"|([^\s,"]+)))?/gy;

function parseParameters(header: string): Parameters[] {
  const digests: Parameters[] = [];
  let current: Parameters = {};
  for (const [, name = '', quoted, token] of header.matchAll(ITEM)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? token;
    if (value === undefined) {
      current = {};
      if (name.toLowerCase() === 'digest') digests.push(current);
    } else {
      current[name.toLowerCase()] = value;
    }
  }
  return digests;
}
