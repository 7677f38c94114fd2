/** The words of call links and shared lines, for those who make and answer them. */
import type { Standing } from '../../shared/links/api.ts';
import { message } from './message.ts';

const HOUR = 3600;
const DAY = 24 * HOUR;

const lifetimes: [label: string, seconds: number][] = [
  ['Never', 0],
  ['In an hour', HOUR],
  ['In a day', DAY],
  ['In a week', 7 * DAY],
  ['In 30 days', 30 * DAY],
  ['In a year', 365 * DAY],
];

const standings: Record<Standing, string> = {
  invited: 'Invited',
  on_duty: 'On duty',
  off_duty: 'Off duty',
  left: 'Has left. Remove them to renew the line’s key.',
};

export const links = {
  title: 'Links',
  loading: 'Loading…',
  cancel: 'Cancel',
  working: 'One moment…',
  own: {
    title: 'Your call links',
    lead: 'Anyone who has a link can ring you from a browser, with no account. They never see your address.',
  },
  link: {
    add: 'New link',
    submit: 'Make link',
    label: 'Label',
    labelHint: 'You see it when this link rings. Guests and the server never do.',
    lineLabelHint: 'Members see it when this link rings. Guests and the server never do.',
    greeting: 'Name that guests see',
    greetingHint: 'Optional. Without it, they see only this server’s name.',
    lifetime: 'Expires',
    lifetimes,
    lasting: 'Does not expire',
    until: (time: string) => `Expires ${time}`,
    over: 'Expired',
    paused: 'Paused: guests are told that it does not work',
    share: 'Share',
    code: 'QR code of the link',
    url: 'Link',
    save: 'Save code',
    pause: 'Pause',
    resume: 'Resume',
    revoke: 'Revoke',
    forget: 'Remove',
    revoking: message(
      'Revoke this link for good?',
      'It stops working for everyone who has it, printed copies too.',
    ),
    revoked: 'Revoke for good',
  },
  lines: {
    title: 'Shared lines',
    lead: 'A line rings everyone who is on duty, and the first to answer takes the call.',
    add: 'New line',
    submit: 'Make line',
    name: 'Name of the line',
    nameHint: 'Members see it. Guests and the server never do.',
    unreadable: message(
      'A line could not be read',
      'Reload the page. If that does not help, tell its owner.',
    ),
  },
  line: {
    duty: 'On duty',
    dutyHint: (count: number) =>
      `${count === 0 ? 'Nobody is' : count === 1 ? 'One member is' : `${count} members are`} on duty now.`,
    links: 'Links',
    noLinks: 'It has no link yet, so nobody can ring it.',
    members: 'Members',
    you: (user: string) => `${user} (you)`,
    owner: 'Owner',
    member: 'Member',
    standings,
    invited: 'You are invited to answer this line.',
    founder: (address: string) => `Made by ${address}`,
    join: 'Join, and go on duty',
    refuse: 'No, thanks',
    remove: 'Remove',
    removing: (user: string, owner: boolean) =>
      message(
        `Remove ${user}?`,
        owner
          ? 'The line gets a new key, and its links keep working. But an owner keeps the key that signs for the line: if you no longer trust them, make a new line.'
          : 'The line gets a new key, so they can open no later call. Its links keep working.',
      ),
    removed: 'Remove, and renew the key',
    invite: 'Invite someone',
    inviteSubmit: 'Invite',
    person: 'Person',
    asOwner: message('As an owner', 'Owners make links and change members. That cannot be taken back fully.'),
    whom: 'You can invite people on this server whose key you have verified: ring them and compare the four words, or open their contact link. That keeps the server from posing as a member.',
    review: 'Keep these, and renew the key',
    onlyOwner:
      'You are the only owner who has joined, so you cannot leave. A line that must last needs two: invite someone as an owner. To make a member an owner, remove them and invite them again.',
    noOwner:
      'This line has no owner. It still rings, but nobody can change its members or links. Make a new line, and hand out its links before everyone leaves this one.',
    leave: 'Leave line',
    leaving: message('Leave this line?', 'It will no longer ring here. Only an owner can invite you again.'),
    leavingLast: message(
      'Leave, and end this line?',
      'You are its last member. All its links stop working, printed copies too.',
    ),
    left: 'Leave for good',
    close: 'Delete line',
    closing: message('Delete this line?', 'All its links stop working, for every member.'),
    closed: 'Delete for good',
  },
  call: {
    guest: (line?: string) => (line ? `A guest, on ${line}` : 'A guest, by your link'),
    taken: 'Another member or device answered',
    abused: (label: string) => `Is “${label}” being abused?`,
    pause: 'Pause this link',
    paused: (label: string) => `“${label}” is paused. Resume it under Links.`,
    speech: message(
      'Speech is end-to-end encrypted,',
      'under a new key every second. The guest’s page checked your key against the link.',
    ),
  },
};
