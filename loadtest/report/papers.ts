/** The papers' own figures. docs/papers.md has the citations. */
import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Speed } from '../client/result.ts';
import type { Cipher } from '../media/cipher-process.ts';
import type { Work } from '../media/cost-page-api.ts';

/** PrivaSIP, table 1: mean milliseconds on a Pentium 4 at 2.6 GHz, and on an Athlon held at 500 MHz. */
export const INVITE_MS: Record<Mode, Record<Speed, number>> = {
  plain: { full: 0.16, throttled: 0.38 },
  'privasip1-rsa': { full: 0.61, throttled: 1.6 },
  'privasip1-ecies': { full: 4.88, throttled: 24.22 },
  'privasip1-aes': { full: 0.18, throttled: 0.47 },
  'privasip2-rsa': { full: 0.99, throttled: 2.66 },
  'privasip2-ecies': { full: 9.53, throttled: 46.89 },
};

/** The mobile VoIP paper, tables I and II: mean milliseconds. */
export const MOBILE_MS = { handshake: 10_932, withoutTls: 1428, withTls: 2001 };

/** BoAT, in milliseconds for a second of speech, from tables 9 (the 700 B/s codec), 10 and 14. */
export const WORK_MS: Record<Work, number> = {
  encode: 105.5,
  decode: 143.7,
  seal: 0.0591 + 0.0474,
  open: 0.0591 + 0.0474,
  handshake: 2 * 0.008,
  layer: 0.229,
};

/** BoAT's own 850 B/s (table 10) and PGPfone's 980 B/s (table 12), which the paper holds against each other. */
export const CIPHER_MS: Partial<Record<Cipher, number>> = {
  'RC4 with MD5': WORK_MS.seal,
  Blowfish: 2.09,
  '3DES': 6.35,
};

/** BoAT, table 14: encryption and decryption together. */
export const TOOLS = 'Speak Freely 19.54 ms, PGPfone 12.7 ms and Nautilus 1.68 ms';
