/** Where the end-to-end session's messages stand in the SDP, and what else the SDP must hold. */
import { hex } from '@scure/base';
import { type Bytes, equalBytes } from '../base/bytes.ts';
import { CallKeyError } from './errors.ts';

type Attribute = 'sotto-hello' | 'sotto-answer';

/** RFC 8122 section 5. */
const FINGERPRINT = /^a=fingerprint:sha-256 ((?:[\dA-F]{2}:){31}[\dA-F]{2})$/i;
/** RFC 8866 section 6.7. A one-way section would get a receiver that no key protects. */
const NOT_BOTH_WAYS = /^a=(?:sendonly|recvonly|inactive)/i;

const linesOf = (sdp: string) => sdp.split(/[\r\n]+/);

export const readAttribute = (sdp: string, name: Attribute): string | undefined =>
  linesOf(sdp)
    .find((line) => line.startsWith(`a=${name}:`))
    ?.slice(`a=${name}:`.length);

/** At session level, which ends at the first `m=`. */
export const withAttribute = (sdp: string, name: Attribute, value: string): string =>
  sdp.replace(/^m=/m, `a=${name}:${value}\r\nm=`);

/** The one fingerprint of a description. Any line that a lenient parser could take for another is refused. */
export function fingerprintOf(sdp: string): Bytes {
  const lines = linesOf(sdp).filter((line) => /fingerprint/i.test(line));
  const [value, ...others] = new Set(lines.map((line) => FINGERPRINT.exec(line)?.[1]?.toLowerCase()));
  if (!value || others.length > 0) throw new CallKeyError('bad_description');
  return hex.decode(value.replaceAll(':', '')) as Bytes;
}

/**
 * For every description from the other side, first or later: it names the sealed fingerprint, and has one
 * two-way audio section and one data channel. That leaves a re-INVITE nothing to do but restart ICE.
 */
export function checkDescription(sdp: string, sealed: Bytes): void {
  const lines = linesOf(sdp);
  const sections = lines.flatMap((line) => /^\s*m=(\S*)/i.exec(line)?.[1] ?? []);
  const usual = sections.join() === 'audio,application' && !lines.some((line) => NOT_BOTH_WAYS.test(line));
  if (!usual || !equalBytes(fingerprintOf(sdp), sealed)) throw new CallKeyError('bad_description');
}
