/** What a node does by the clock. Every node does all of it, and the store decides which one's change counts. */

import { DAY_SECONDS } from '../../base/clock.ts';
import type { Defer } from '../../base/closers.ts';
import type { Log } from '../../base/log.ts';
import type { Application } from '../../calls/application.ts';
import { type AccountWatch, WATCH_MS } from '../../calls/registrar/account-watch.ts';
import { forgetOldHangUps, orderedHangUps } from '../../home/accounts/hang-ups.ts';
import type { Domain } from '../../home/domain.ts';
import { Generations } from '../../home/keys/generations.ts';
import type { Keyring } from '../../home/keys/keyring.ts';
import { eraseOldFigures } from '../../home/links/figures.ts';
import { expired as expiredLinks } from '../../home/links/links.ts';
import type { Shifts } from '../../home/links/shifts.ts';
import { eraseDeletedMessages, expireMessages } from '../../home/messages/erasure.ts';
import type { PushSender } from '../../home/push/push-sender.ts';
import type { Recorder } from '../../home/records/recorder.ts';
import { eraseExpiredRecords, redateRecords } from '../../home/records/records.ts';
import { scrub } from '../../storage/sql/scrub.ts';
import { forgetExpiredPostdated } from '../../storage/state/dated-replay.ts';
import { TrustedDate } from './trusted-date.ts';

const SECOND_MS = 1000;
const SHIFTS_MS = 5000;
const MINUTE_MS = 60_000;

export interface TaskParts {
  domain: Domain;
  keyring: Keyring;
  recorder: Recorder | undefined;
  application: Application;
  watch: AccountWatch;
  shifts: Shifts;
  push: PushSender;
  log: Log;
}

/** Resolves when each task has run once. */
export async function startPeriodicTasks(parts: TaskParts, defer: Defer) {
  const { domain, keyring, recorder, application, watch, shifts, push, log } = parts;
  const { db, config } = domain;
  const generations = new Generations(domain);
  const date = await TrustedDate.open(domain.folder, log);

  /** Runs never overlap, and of failures in a row only the first is logged. */
  async function every(ms: number, task: string, work: () => Promise<unknown>) {
    let running: Promise<unknown> | undefined;
    let failing = false;
    async function attempt() {
      try {
        await work();
        failing = false;
      } catch (err) {
        if (!failing) log.error({ err, task }, 'A periodic task failed, and will be tried again');
        failing = true;
      }
    }
    const run = () => (running ??= attempt().finally(() => (running = undefined)));
    const timer = setInterval(run, ms).unref();
    defer(() => {
      clearInterval(timer);
      return running;
    });
    await run();
  }

  if (recorder) {
    defer(() => recorder.flush().catch((err) => log.error({ err }, 'The last call records were lost')));
    await every(SECOND_MS, 'write call records', () => recorder.flush());
  }
  await every(SECOND_MS, 'end the calls of stopped devices', async () => {
    const devices = application.calls > 0 ? await orderedHangUps(db) : undefined;
    if (devices?.size) application.endCallsOf(devices);
  });
  await every(WATCH_MS, 'tell browsers what has changed', () => watch.check());
  await every(SHIFTS_MS, 'end duties and pauses, and look for lines without cover', async () => {
    await shifts.endExpiredDuties();
    await domain.links.endExpiredPauses();
    await push.announce(await shifts.checkCover(), 'duty');
  });
  await every(SECOND_MS, 'erase deleted messages', () => eraseDeletedMessages(db));
  await every(SECOND_MS, 'erase what was deleted or replaced', () => scrub(db));
  await every(MINUTE_MS, 'watch the clock', async () => {
    await date.afterCorrection(() => redateRecords(domain));
    if (!date.inDoubt) await generations.redate();
    await date.save();
  });
  await every(MINUTE_MS, 'erase what has expired', async () => {
    await forgetOldHangUps(db);
    await forgetExpiredPostdated(db, date.passed);
    await expireMessages(db, date.passed);
    await expiredLinks(db, date.passed).execute();
    await eraseOldFigures(db, date.passed);
    await eraseExpiredRecords(domain, date.passed);
  });
  await every(MINUTE_MS, 'rotate keys', async () => {
    const days = config.keys.rotate_days;
    if (days > 0 && (await generations.rotate(days * DAY_SECONDS))) log.info('The keys were rotated');
    await keyring.current();
  });
  await every(MINUTE_MS, 'erase retired keys', async () => {
    const erased = await generations.eraseRetired(date.passed);
    if (erased > 0) log.info({ generations: erased }, 'Retired keys were erased');
  });

  if (recorder) log.warn({ days: config.records.retention_days }, 'Call records are on');
  else if (await db.selectFrom('call_records').select('id').limit(1).executeTakeFirst()) {
    log.warn(
      'Call records are off, but earlier ones stay until they expire. "sotto records erase" erases them now.',
    );
  }
}
