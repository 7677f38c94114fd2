/**
 * Times the ciphers of the BoAT paper beside Sotto's, all from Node's OpenSSL. They are broken or obsolete, so
 * OpenSSL's legacy provider is loaded in this process only, and nothing but random bytes goes through them.
 */
import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { RATES } from '../../shared/boat/index.ts';
import { interleave } from '../statistics.ts';
import { FRAMES_PER_SECOND } from './cost-page-api.ts';

const FRAME = randomBytes(RATES[0].bitrate / 8 / FRAMES_PER_SECOND);
const [KEY, LONG_KEY, NONCE, IV] = [randomBytes(16), randomBytes(24), randomBytes(12), randomBytes(8)];
const FRAME_KEY = randomBytes(32);

/** Keyed once a second, and chained from frame to frame. Nothing is authenticated. */
const chained = (name: string, key: Buffer) => () => {
  const cipher = createCipheriv(name, key, IV);
  return () => cipher.update(FRAME);
};

/** Each begins a second of speech, and gives the function that protects a frame of it. */
const CIPHERS = {
  'ChaCha20-Poly1305': () => () => {
    // Node has no way to give a keyed cipher a new nonce.
    const cipher = createCipheriv('chacha20-poly1305', FRAME_KEY, NONCE);
    return [cipher.update(FRAME), cipher.final(), cipher.getAuthTag()];
  },
  /** Section 6 of the paper: the MAC is the encrypted digest. */
  'RC4 with MD5': () => {
    const cipher = createCipheriv('rc4', KEY, null);
    return () => [cipher.update(FRAME), cipher.update(createHash('md5').update(FRAME).digest())];
  },
  Blowfish: chained('bf-cbc', KEY),
  '3DES': chained('des-ede3-cbc', LONG_KEY),
};

export type Cipher = keyof typeof CIPHERS;

async function time(cipher: Cipher, seconds: number): Promise<number> {
  const start = performance.now();
  for (let second = 0; second < seconds; second++) {
    const protect = CIPHERS[cipher]();
    for (let frame = 0; frame < FRAMES_PER_SECOND; frame++) protect();
  }
  return (performance.now() - start) / seconds;
}

const [rounds = 0, seconds = 0] = process.argv.slice(2).map(Number);
const run = (count: number) =>
  interleave(Object.keys(CIPHERS) as Cipher[], count, (cipher) => time(cipher, seconds));
await run(1);
console.log(JSON.stringify([...(await run(rounds))]));
