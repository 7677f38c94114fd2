import { userInfo } from 'node:os';
import { type Command, InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { ACCOUNT_LIMITS } from '../../shared/base/limits.ts';
import { type AuditNote, listAudit } from '../home/records/audit.ts';
import { numberUpTo } from './arguments.ts';
import { type CommonOptions, print, subcommand, table, withDomain } from './command.ts';

const LISTED = { byDefault: 100, most: ACCOUNT_LIMITS.listedRecords };
const REASON = ['--reason <text>', 'why, for the audit entry'] as const;

type ReasonOptions = CommonOptions & { reason: string };

function time(text: string): number {
  if (z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success) {
    return Math.floor(Date.parse(text) / 1000);
  }
  throw new InvalidArgumentError('Give a day in UTC or a time, such as 2026-04-04 or 2026-04-04T13:00:00Z.');
}

function auditNoteOf({ reason }: ReasonOptions): AuditNote {
  let account = `uid ${process.getuid?.()}`;
  try {
    account = userInfo().username;
  } catch {
    // In a container, the user often has no name.
  }
  const { SUDO_USER } = process.env;
  return { reason, operator: SUDO_USER ? `${SUDO_USER} as ${account}` : account };
}

export function addRecordCommands(program: Command): void {
  const records = program.command('records').description('see or erase call records, if they are on');

  subcommand(records, 'list', 'list call records, the newest first; they hold pseudonyms only')
    .option('--limit <n>', 'how many', numberUpTo(LISTED.most), LISTED.byDefault)
    .option('--before <time>', 'only calls that began before this', time)
    .action((options: CommonOptions & { limit: number; before?: number }) =>
      withDomain(options, async (domain) => {
        const { listRecords } = await import('../home/records/records.ts');
        const all = await listRecords(domain, options.limit, options.before);
        const none = domain.config.records.enabled ? 'There are no call records.' : 'Call records are off.';
        print(options, all, table(all) || none);
      }),
    );

  subcommand(records, 'erase', 'erase every call record, and the keys kept for them')
    .requiredOption(...REASON)
    .action((options: ReasonOptions) =>
      withDomain(options, async (domain) => {
        const { eraseAllRecords } = await import('../home/records/records.ts');
        const erased = await eraseAllRecords(domain, auditNoteOf(options));
        print(options, { erased }, `Call records erased: ${erased}.`);
      }),
    );

  subcommand(
    program,
    'reveal <record>',
    "name this domain's users in a call record, found by its id or a pseudonym",
  )
    .requiredOption(...REASON)
    .action((record: string, options: ReasonOptions) =>
      withDomain(options, async (domain) => {
        const { reveal } = await import('../home/records/records.ts');
        const revealed = await reveal(domain, record, auditNoteOf(options));
        const lines = [
          `Call ${revealed.record.id}, begun at ${revealed.record.started}`,
          `caller: ${revealed.caller ?? 'no user of this domain'}`,
          `callee: ${revealed.callee ?? 'no user of this domain was reached'}`,
          `This is audit entry ${revealed.audit}.`,
        ];
        print(options, revealed, lines.join('\n'));
      }),
    );

  subcommand(program, 'audit', 'list who revealed or erased call records, and why').action(
    (options: CommonOptions) =>
      withDomain(options, async ({ db }) => {
        const all = await listAudit(db);
        print(options, all, table(all) || 'No call record has been revealed or erased.');
      }),
  );
}
