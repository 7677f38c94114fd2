/** Every word of the admin page, which is in English only. */

import type { AccountSummary, ImportFault } from '../../../shared/api/admin.ts';
import { ACCOUNT_LIMITS, FILE_LIMITS } from '../../../shared/base/limits.ts';
import type { Message } from '../../text/text.ts';

const message = (title: string, detail: string): Message => ({ title, detail });

const LOCALE = 'en';
const ROWS_NAMED = 20;
const NAME_RULE = `Use 1 to ${ACCOUNT_LIMITS.userLength} of the letters a to z, digits, and . _ + -`;
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

const number = (value: number, options?: Intl.NumberFormatOptions) =>
  value.toLocaleString(LOCALE, { maximumFractionDigits: 0, ...options });
const counted = (count: number, one: string, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

const faults: Record<ImportFault['code'], string> = {
  too_large: `The file is larger than ${FILE_LIMITS.importBytes / 2 ** 20} MiB. Split it.`,
  too_many: `The file has more than ${number(FILE_LIMITS.importRows)} rows. Delete the empty ones, or split it.`,
  too_wide: `The file has more than ${FILE_LIMITS.importColumns} columns. Delete those that you do not need.`,
  no_header: 'No column is headed “user”. Add that heading, and save the file as CSV UTF-8.',
  no_users: 'There is no name under the heading “user”.',
  two_columns: 'Two columns are headed “user”. Rename one.',
  bad_quote: 'A quote is not closed, or stands inside a cell. Save the file as CSV from a spreadsheet.',
  header_again: 'The heading “user” comes again. Delete the row, or the title that looks like a heading.',
  extra_cells: 'There are more cells than headings. Give each column a heading.',
  empty_name: 'The “user” cell is empty. Fill it, or delete the row.',
  bad_name: `That is not a user name. ${NAME_RULE}`,
  other_domain: 'The address is at another domain. Give the name alone.',
  rounded: 'The spreadsheet has rounded a number. Format the column as text, and enter it again.',
  total: 'The last row looks like a total. Delete it, or move it up if it is a user.',
  repeated: 'A name comes more than once. Keep one row of each.',
  user_exists: 'The user exists. Delete the row.',
};

export const admin = {
  title: 'Administration',
  promise: 'Who is online, and who calls whom, is never shown here.',
  lock: 'Lock this page',
  cancel: 'Cancel',
  done: 'Done',
  states: { ready: 'Running', draining: 'Stopping', down: 'Not ready', lost: 'No answer' },

  unlock: {
    token: 'Admin token',
    hint: 'The command “sotto admin token” makes one. This page forgets it when you leave.',
    submit: 'Unlock',
  },

  health: {
    title: 'Health and load',
    calls: 'Calls now',
    connections: 'Connections',
    load: 'CPU, of one core',
    memory: 'Memory',
    relays: 'Relays running',
    unreachablePeers: 'Peers not answering',
    uncoveredLines: 'Open lines without cover',
    uptime: 'Running for',
    keys: 'Keys made',
    records: 'Call records',
    off: 'Off',
    unknown: '–',
    count: (value: number) => number(value),
    percent: (share: number) => number(share, { style: 'percent' }),
    megabytes: (bytes: number) => number(bytes / 1e6, { style: 'unit', unit: 'megabyte' }),
    someOf: (some: number, all: number) => `${some} of ${all}`,
    day: (seconds: number) => new Date(seconds * 1000).toLocaleDateString(LOCALE, { dateStyle: 'medium' }),
    period(seconds: number) {
      const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? ['second', 1];
      return counted(Math.floor(seconds / length), unit);
    },
  },

  invite: { title: 'Add people', name: 'User name', submit: 'Invite' },

  invitation: {
    title: (address: string) => `Invitation for ${address}`,
    link: 'Link',
    hint: 'Give it to that person alone. It works once, within 7 days, and is not shown again.',
    disabled: 'It works once, within 7 days, but only after you have enabled the account.',
    copy: 'Copy link',
    copied: 'The link is copied.',
    notCopied: 'The browser would not copy it. Select the link, and copy it yourself.',
  },

  import: {
    file: 'Or a spreadsheet, as CSV',
    hint: 'It needs a column headed “user”. The others are kept for a mail merge. If any row is wrong, nobody is added.',
    submit: 'Import',
    done: (count: number) =>
      message(
        `${counted(count, 'person', 'people')} added`,
        'Save their links now. They are not shown again.',
      ),
    download: 'Save the invitations',
    fileName: 'invitations.csv',
    rows(rows: number[]) {
      const more = rows.length > ROWS_NAMED ? ` and ${number(rows.length - ROWS_NAMED)} more` : '';
      return `${rows.length === 1 ? 'Row' : 'Rows'} ${rows.slice(0, ROWS_NAMED).join(', ')}${more}:`;
    },
    faults,
  },

  users: {
    title: 'Users',
    search: 'Find a user',
    none: 'There are no users yet.',
    noMatch: 'No user has that name.',
    stale: message('This list may be out of date', 'The server did not send it. This page keeps trying.'),
    count: (users: number) => counted(users, 'user'),
    pages: 'Pages of users',
    page: (page: number, pages: number) => `Page ${number(page)} of ${number(pages)}`,
    previous: 'Previous page',
    next: 'Next page',
    summary: ({ state, devices }: AccountSummary) =>
      `${{ invited: 'Invited', active: 'Joined', disabled: 'Disabled' }[state]} · ${counted(devices, 'device')}`,
    actions: { reset: 'Reset', disable: 'Disable', enable: 'Enable', remove: 'Remove' },
    questions: {
      reset: (address: string) =>
        message(
          `Reset ${address}?`,
          'Their password, keys, contacts and links are erased, and their browsers are signed out. You get a new invitation for them. Desk phones keep working.',
        ),
      disable: (address: string) =>
        message(
          `Disable ${address}?`,
          'Their calls end, and they cannot sign in, call or be called until you enable them. Nothing is erased.',
        ),
      enable: (address: string) =>
        message(
          `Enable ${address}?`,
          'They can sign in with their password again, and their phones and links work.',
        ),
      remove: (address: string) =>
        message(
          `Remove ${address}?`,
          'Their calls end, and their account, keys, contacts, devices and links are erased. This cannot be undone.',
        ),
    },
    force: message(
      'Go ahead, and leave the line without an owner',
      'It rings its other members, but nobody can change its members or links again. If it has no other member, it is deleted, and its printed links stop working.',
    ),
    outcomes: {
      reset: (address: string) => `${address} is reset.`,
      disable: (address: string) => `${address} is disabled.`,
      enable: (address: string) => `${address} is enabled.`,
      remove: (address: string) => `${address} is removed.`,
    },
  },

  errors: {
    admin_token_wrong: message(
      'That token does not work',
      'Only the latest one from “sotto admin token” does.',
    ),
    not_found: message('The admin page is off', 'The command “sotto admin token” turns it on.'),
    too_many_requests: message('Too many attempts', 'Wait a minute, then try again.'),
    unreachable: message(
      'The server does not answer',
      'Check your connection and the server’s log, then try again.',
    ),
    bad_name: message('That is not a user name', NAME_RULE),
    other_domain: message('That address is at another domain', 'Give the name alone.'),
    user_exists: message('That user exists', 'To make a new invitation for them, reset them in the list.'),
    user_unknown: message('There is no such user', 'Someone else may have removed them.'),
    last_owner: message(
      'They are the only working owner of a shared line',
      'Nothing was changed. Ask them to invite another owner, or to delete the line, and then try again.',
    ),
    import_refused: message('Nobody was added', 'Mend the file, and choose it again.'),
  },
};
