/** BoAT's tables 6 to 14: the time that codec, handshake and cipher take for a second of speech. */
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { builtPage, launchChromium, openFixture } from '../chromium.ts';
import { withSetup } from '../generator/setup.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { type Estimate, interleave, ratio, type Summary, summarize } from '../statistics.ts';
import type { Cipher } from './cipher-process.ts';
import { type CostPage, WORKS, type Work } from './cost-page-api.ts';

/** Times are milliseconds for one second of speech in one direction. */
export interface CostResult {
  chromium: string;
  works: { work: Work; ms: Summary }[];
  /** `ratio` is against RC4 with MD5 in the same rounds. */
  ciphers: { cipher: Cipher; ms: Summary; ratio: Estimate }[];
  notes: string[];
  skipped: string[];
}

/** The paper repeats each of its measurements 30 times. */
const SIZES = { full: { rounds: 30, seconds: 10 }, quick: { rounds: 4, seconds: 4 } };
const CIPHER_SECONDS = 200;
const CIPHER_PROCESS = fileURLToPath(new URL('cipher-process.js', import.meta.url));

const NOTES = [
  "Codec and frame layer are timed in Chromium, by the clock and not in real time, with the client's own code and " +
    'recorded speech. Opus runs through WebCodecs at the 32 kbit/s of a call. Handshakes come about 1.3 times a ' +
    'second, and the whole layer includes them, both ends, the slots and the playout rules.',
  "The ciphers encrypt the same fifty 80-byte frames a second, all in Node's OpenSSL. That is not wholly like for " +
    'like: Blowfish and 3DES authenticate nothing, and they and RC4 are keyed once a second, while Node makes ' +
    'ChaCha20-Poly1305 set its key up for every frame. At this size, calls into the library cost more than the cipher.',
];

async function measureWorks(options: ScenarioOptions, { rounds, seconds }: typeof SIZES.full) {
  return withSetup(options, async (setup) => {
    const browser = await launchChromium(setup, builtPage('speech.wav'));
    const { stage } = await openFixture<CostPage>(setup, browser, 'media/page/cost.html');
    const time = (work: Work) =>
      stage.evaluate((own, job) => own.time(job.work, job.seconds), { work, seconds });
    for (const work of WORKS) await time(work);
    const times = await interleave(WORKS, rounds, (work, round) => {
      options.progress(`Codec, cipher and handshake, round ${round + 1} of ${rounds}`);
      return time(work);
    });
    return {
      chromium: browser.version(),
      works: [...times].map(([work, ms]) => ({ work, ms: summarize(ms) })),
    };
  });
}

async function measureCiphers({ progress, signal }: ScenarioOptions, rounds: number) {
  progress("The paper's ciphers");
  const args = ['--openssl-legacy-provider', CIPHER_PROCESS, String(rounds), String(CIPHER_SECONDS)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { signal });
  const times = new Map<Cipher, number[]>(JSON.parse(stdout));
  const baseline = times.get('RC4 with MD5') ?? [];
  return [...times].map(([cipher, ms]) => ({ cipher, ms: summarize(ms), ratio: ratio(ms, baseline) }));
}

export async function measureCost(options: ScenarioOptions): Promise<CostResult> {
  const size = options.quick ? SIZES.quick : SIZES.full;
  const result = { ...(await measureWorks(options, size)), notes: NOTES };
  try {
    return { ...result, ciphers: await measureCiphers(options, size.rounds), skipped: [] };
  } catch (error) {
    if (!String(error).includes('ERR_OSSL_EVP_UNSUPPORTED')) throw error;
    return {
      ...result,
      ciphers: [],
      skipped: ["The old ciphers were not timed: this Node's OpenSSL lacks them."],
    };
  }
}
