import { seededRandom } from '../../../loadtest/media/impaired-path.ts';
import { mutator } from './mutate.ts';

export interface Target {
  /** Valid inputs. */
  samples: (string | Uint8Array)[];
  /** Gives what the parser made of the input, or nothing if it refused. It asserts all else that must hold. */
  read(input: Buffer, random: () => number): unknown;
  /** The parser's typed error, if it refuses by throwing. Anything else that is thrown is a fault. */
  refusal?: new (
    ...args: never[]
  ) => Error;
  /** It gets one in so many of the inputs, because each waits for public-key operations or the disk. */
  oneIn?: number;
  /** It is read no further than its length, or else to a costly cipher. So fewer inputs keep that length. */
  hasOneLength?: boolean;
}

/** Inputs in flight at once, so that WebCrypto's threads are kept busy. */
const BATCH = 50;

function sizeOf(value): number {
  if (typeof value === 'string' || ArrayBuffer.isView(value)) return value.length;
  if (typeof value !== 'object' || !value) return 1;
  let size = 1;
  for (const key in value) size += sizeOf(value[key]);
  return size;
}

/** The processor's time, which a loaded machine does not stretch. */
async function cpuMs(work): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Feeds a target its samples and then `inputs` edits of them. An input over `slowMs` is a fault too. */
export async function fuzz(
  { samples, read, refusal, hasOneLength }: Target,
  { inputs, seed, slowMs = Infinity },
) {
  const random = seededRandom(seed);
  const fault = (what, input, cause?) =>
    new Error(`With seed ${seed}, ${what}: ${JSON.stringify(input.toString('latin1'))}`, { cause });

  async function accepts(input: Buffer): Promise<boolean> {
    let result;
    try {
      result = await read(input, random);
    } catch (error) {
      if (refusal && error instanceof refusal) return false;
      throw fault('this input fails', input, error);
    }
    if (sizeOf(result) > 4 * input.length + 4096) throw fault('this input makes too much', input);
    return result !== undefined && result !== false;
  }

  async function requireQuick(input: Buffer) {
    // Compiling or collecting garbage can make any one run slow.
    for (let tries = 0; tries < 3; tries++) if ((await cpuMs(() => accepts(input))) < slowMs) return;
    throw fault('this input is slow', input);
  }

  for (const sample of samples.map((each) => Buffer.from(each))) {
    if (!(await accepts(sample))) throw fault('this sample is refused', sample);
  }
  const mutate = mutator(samples, random);
  function next() {
    const input = mutate();
    return hasOneLength && input.length === samples[0].length && random() > 0.1 ? next() : input;
  }
  const totals = { accepted: 0, cpuMs: 0 };
  for (let done = 0; done < inputs; done += BATCH) {
    const batch = Array.from({ length: Math.min(BATCH, inputs - done) }, next);
    const spent = await cpuMs(async () => {
      totals.accepted += (await Promise.all(batch.map(accepts))).filter(Boolean).length;
    });
    const usual = done === 0 ? Infinity : (totals.cpuMs * BATCH) / done;
    if (spent > 2 * usual + slowMs) for (const input of batch) await requireQuick(input);
    totals.cpuMs += spent;
  }
  return totals;
}
