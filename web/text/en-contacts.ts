import { message } from './message.ts';

export const contacts = {
  title: 'Contacts',
  add: 'Add',
  search: 'Search',
  noMatch: 'Nobody matches.',
  empty: message('No contacts yet', 'Only your own devices can read whom you add.'),
  others: message('Also spoken with', 'Their keys are kept so that nobody can pose as them.'),
  whom: 'Their address or contact link',
  name: 'Name',
  save: 'Save contact',
  call: (name: string) => `Call ${name}`,
  key: {
    first: 'You have no key for them yet. Your first call, or their contact link, brings it.',
    pinned: 'Their key is not verified. Compare the four words in a call, or open their contact link.',
    verified: 'You have verified their key.',
  },
  block: 'Block',
  unblock: 'Unblock',
  blocked: 'Blocked',
  remove: 'Remove',
  forget: 'Remove, with their key',
  link: {
    title: 'Your contact link',
    lead: 'Whoever scans or pastes it has your address and your verified key. Show it in person, or send it by a route that you trust.',
    code: 'QR code of your contact link',
  },
  offer: {
    title: 'Add this contact?',
    of: (address: string) => `Contact link of ${address}`,
    lead: 'Saving it marks this key as verified. Do so only if you know that the link came from them.',
    differs: message(
      'This is not the key that you have for them',
      'Their account may have been reset, or this link may be a forgery. Ask them by another route.',
    ),
    save: 'Save as verified',
    replace: 'Replace their key',
    elsewhere:
      'If your account is on this server, sign in. Otherwise copy the link, and paste it under Contacts on your own server.',
  },
};

const results = {
  silenced: 'Missed, did not ring',
  missed: 'Missed',
  unanswered: 'Not answered',
  elsewhere: 'Answered elsewhere',
  declined: 'Declined',
  answered: 'Incoming',
};

export const history = {
  title: 'History',
  unseen: (count: number) => `${count} missed`,
  results,
  outgoing: 'Outgoing',
  byLink: 'A guest, through this link',
  unproven: 'Name not verified',
  empty: message('No calls yet', 'About your last hundred will be here, encrypted, on all your devices.'),
  off: message(
    'History is off',
    'No call is noted, not even a missed one. You can turn it on in the settings.',
  ),
  clear: 'Clear',
  clearing: message(
    'Clear the history on all your devices?',
    'The keys of people you spoke with stay under Contacts.',
  ),
  confirm: 'Clear history',
  erase: 'Delete entry',
  blockDomain: (domain: string) => `Block all of ${domain}`,
  keep: message('Keep a history', 'Turning this off also clears it, on all your devices.'),
};

export const callScreening = {
  title: 'Peace',
  lead: 'To the caller, each of these sounds like no answer. They hold on all your browsers, but not on desk phones.',
  doNotDisturb: message('Do not disturb', 'Nothing rings. You find the calls in your history.'),
  refuseHidden: message(
    'Refuse hidden callers',
    'Only those who show their name, or use one of your links, make it ring. Most people hide theirs unless you ask.',
  ),
  blockedLead:
    'Their calls leave no trace. Someone who hides their name gets past this, unless you refuse hidden callers.',
  whom: 'Block a person, or a whole domain',
  placeholder: 'name@example.org, or example.org',
  everyone: (domain: string) => `Everyone at ${domain}`,
  unblock: (whom: string) => `Unblock ${whom}`,
};
