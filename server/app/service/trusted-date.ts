/**
 * The date by which a node erases what has expired. Erasing cannot be undone, so a jump of the machine's clock is
 * believed only after it has stood for a day. Time in which the server was stopped looks like a jump too.
 */
import { join } from 'node:path';
import { z } from 'zod';
import { DAY_SECONDS, dateOf, monotonic, now } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';
import { readSecrets, writeSecrets } from '../../base/secret-files.ts';

/** It begins with a dot so that a backup leaves it out: it describes this machine, not the domain. */
const CLOCK_FILE = '.clock.json';
/** A smaller jump is believed at once. */
const MAX_STEP_SECONDS = 3600;
const DOUBT_SECONDS = 86_400;
const SAVE_SECONDS = 600;
/** A smaller step is not worth a line in the log. */
const NOTICED_SECONDS = 10;

const schema = z.object({
  /** What the date would be without the jump. */
  date: z.number(),
  /** How far the clock jumped, and for how many seconds the server has run since. */
  jump: z.object({ seconds: z.number(), age: z.number() }).optional(),
});
export type ClockRecord = z.infer<typeof schema>;

/** `elapsed` seconds have passed on the monotonic clock, and the machine's clock shows `shown`. */
export function advanceRecord({ date, jump }: ClockRecord, elapsed: number, shown: number): ClockRecord {
  const age = jump ? jump.age + elapsed : 0;
  const isBelieved = jump && age >= DOUBT_SECONDS;
  const expected = date + elapsed + (isBelieved ? jump.seconds : 0);
  const seconds = shown - expected;
  if (Math.abs(seconds) <= MAX_STEP_SECONDS) return { date: shown };
  // A further jump does not share the age of the first.
  return { date: expected, jump: jump && !isBelieved ? { ...jump, age } : { seconds, age: 0 } };
}

/** Nothing at the first start. A damaged file counts as none, since it must not keep the server from starting. */
export const readClockRecord = (folder: string): Promise<ClockRecord | undefined> =>
  readSecrets(join(folder, CLOCK_FILE), schema).catch(() => undefined);

/** A night or a weekend without the server is no cause for alarm. */
export const isAlarming = (seconds: number): boolean => seconds < 0 || seconds >= 3 * DAY_SECONDS;

export function describeJump(seconds: number): string {
  const hours = Math.round(Math.abs(seconds) / 3600);
  const size = Math.abs(seconds) < 2 * DAY_SECONDS ? `${hours} h` : `${Math.round(hours / 24)} days`;
  return seconds > 0
    ? `The clock jumped ${size} forward, or the server was stopped for that long`
    : `The clock jumped ${size} back`;
}

export const JUMP_ADVICE =
  'If the date is wrong, set it within a day. Until then, the jump erases no call records, links or keys.';

export class TrustedDate {
  readonly #folder: string;
  readonly #log: Log;
  #record: ClockRecord;
  #readAt = monotonic();
  #startDate = dateOf(0);
  #savedAt = Number.NEGATIVE_INFINITY;
  #wasAhead = false;

  static async open(folder: string, log: Log): Promise<TrustedDate> {
    return new TrustedDate(folder, log, (await readClockRecord(folder)) ?? { date: now() });
  }

  private constructor(folder: string, log: Log, record: ClockRecord) {
    this.#folder = folder;
    this.#log = log;
    this.#record = record;
  }

  /** A date that has passed, whether the clock was right before its jump or is right since. */
  get passed(): number {
    return Math.floor(Math.min(this.#read().date, now()));
  }

  /** Whether the clock has jumped, and is not believed yet. */
  get inDoubt(): boolean {
    return this.#read().jump !== undefined;
  }

  /** Calls `mend` if the clock was ahead and has been put right, until that succeeds once. */
  async afterCorrection(mend: () => Promise<unknown>): Promise<void> {
    if (this.inDoubt || !this.#wasAhead) return;
    await mend();
    this.#wasAhead = false;
  }

  /** So that a restart does not make a wrong date trusted. It writes only when that is due. */
  async save(): Promise<void> {
    const record = this.#read();
    if (monotonic() < this.#savedAt + SAVE_SECONDS) return;
    await writeSecrets(join(this.#folder, CLOCK_FILE), record);
    this.#savedAt = monotonic();
  }

  #read(): ClockRecord {
    const step = Math.round(dateOf(0) - this.#startDate);
    this.#startDate = dateOf(0);
    if (Math.abs(step) >= NOTICED_SECONDS)
      this.#log.warn(`This machine's clock was set ${Math.abs(step)} s ${step > 0 ? 'forward' : 'back'}`);

    const [before, moment] = [this.#record.jump, monotonic()];
    this.#record = advanceRecord(this.#record, moment - this.#readAt, now());
    this.#readAt = moment;
    const { jump } = this.#record;
    if (jump?.seconds === before?.seconds) return this.#record;

    this.#savedAt = Number.NEGATIVE_INFINITY;
    this.#wasAhead = !jump && (before?.seconds ?? 0) > 0;
    if (jump)
      this.#log[isAlarming(jump.seconds) ? 'warn' : 'info'](`${describeJump(jump.seconds)}. ${JUMP_ADVICE}`);
    return this.#record;
  }
}
