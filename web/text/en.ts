/** Every word that the client shows is in this folder. A translation is another set of files of this shape. */
import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Outcome, Phase } from '../phone/call/call-state.ts';
import type { PlayoutPolicy } from '../phone/frames/protection.ts';
import type { Trust } from '../phone/keys/contacts.ts';
import { account } from './en-account.ts';
import { callScreening, contacts, history } from './en-contacts.ts';
import { failures } from './en-failures.ts';
import { shell } from './en-shell.ts';
import { type Message, message } from './message.ts';

const departures = {
  signed_out: message('You are signed out', 'Your account was erased from this browser.'),
  signed_out_here_only: message(
    'You are signed out of this browser',
    'Your account was erased here, but the server could not be told and still counts this device. Remove it in the settings of another.',
  ),
  signed_out_elsewhere: message(
    'You were signed out in another tab',
    'Sign in again to use the account here.',
  ),
  revoked: failures.device_revoked,
  deleted: message('Your account was deleted', 'It is gone from the server and from this browser.'),
};

const modes: Record<Mode, Message> = {
  'privasip2-ecies': message('Hide both names', 'Each name is sealed to its own server. Recommended.'),
  'privasip2-rsa': message('Hide both names, with RSA', 'Hides the same, with longer messages.'),
  'privasip1-ecies': message('Hide only my name', 'Servers on the way can read whom you dial.'),
  'privasip1-rsa': message('Hide only my name, with RSA', 'Hides the same, with longer messages.'),
  'privasip1-aes': message(
    'Hide only my name, with tickets',
    'Hides the same, with less work for your server.',
  ),
  plain: message(
    'Hide nothing',
    'Ordinary SIP. The person you dial sees your name, and so does every server on the way.',
  ),
};

const playout: Record<PlayoutPolicy, Message> = {
  boat: message(
    'Follow the network',
    'Waits as long as the jitter needs, and skips sound that comes much later. Recommended.',
  ),
  classic: message(
    'Follow the round trip',
    'The rule of the BoAT paper. It loses more sound on an uneven network.',
  ),
  browser: message('Leave it to the browser', 'Skips nothing, so the delay can grow after a stall.'),
};

const trust: Record<Trust, string> = {
  first: 'New key, not verified yet',
  pinned: 'Same key as before',
  verified: 'Verified key',
  unproven: 'Their name could not be verified',
};

const outcomes: Record<Outcome, string> = {
  finished: 'Call ended',
  cancelled: 'Call cancelled',
  declined: 'They declined the call',
  rejected: 'You declined the call',
  busy: 'They are on another call',
  no_answer: 'Nobody answered',
  missed: 'Missed call',
  answered_elsewhere: 'Answered on another device',
};

/** Scripts look for "Ready" and "Connected" inside the status, so no other status may contain either. */
const status: Record<
  Exclude<Phase, 'ended'> | 'ready' | 'quiet' | 'incoming' | 'reconnecting' | 'offline' | 'elsewhere',
  string
> = {
  ready: 'Ready',
  quiet: 'Do not disturb',
  connecting: 'Connecting…',
  reconnecting: 'Reconnecting…',
  offline: 'Offline',
  elsewhere: 'In another tab',
  dialling: 'Calling…',
  ringing: 'Ringing…',
  incoming: 'Incoming call',
  connected: 'Connected',
  interrupted: 'Reconnecting…',
};

/** Scripts find controls by a part of their name: see "Scripting the page" in `docs/protocol.md`. */
export const text = {
  product: 'Sotto',
  tagline: 'Calls that keep quiet about who is calling.',
  failures,
  shell,
  account,
  contacts,
  history,
  callScreening,
  departures,
  modes,
  playout,
  trust,
  outcomes,
  unanswered: 'They may be away, offline or busy, or the name may be wrong. Sotto does not reveal which.',
  status,
  retry: 'Try again',
  dismiss: 'Dismiss',
  password: 'Password',
  key: {
    of: (domain: string) => `New key of ${domain}`,
    ofContact: (address: string) => `It is the key of ${address}.`,
    trust: 'Trust the new key',
  },
  invitation: {
    title: 'You are invited',
    checking: 'Checking your invitation…',
    lead: 'Choose a password, and this becomes your address:',
    hint: (length: number) => `At least ${length} characters. It never leaves this browser.`,
    repeat: 'Repeat password',
    submit: 'Create account',
    working: 'Making your keys…',
    recovery: 'Nobody can look it up for you, so make a recovery code in the settings afterwards.',
    skip: 'Not now',
    leave: 'Continue without it',
  },
  signIn: {
    title: 'Sign in',
    stored: 'Welcome back',
    another: 'Another account',
    user: 'User name',
    submit: 'Sign in',
    working: 'Checking…',
    noAccount: 'No account yet? Ask this server’s operator for an invitation.',
  },
  dial: {
    title: 'Who would you like to call?',
    address: 'Address',
    placeholder: 'name@example.org',
    call: 'Call',
    mode: (name: string) => `Privacy mode: ${name}`,
    showName: 'Show my name',
    name: {
      hidden: 'Without this, they see “Hidden caller” and your domain.',
      shown: 'They see your address. The call does not show that to any server.',
      verified: 'Only if you have verified their key. Others see “Hidden caller”.',
      plain: 'Your privacy mode shows it to them and to every server.',
      deskPhone: 'A desk phone sees your domain, not your name.',
    },
    deskPhone: 'Desk phone',
    endToEnd: (on: boolean): string =>
      on ? 'For a phone that does not run Sotto.' : 'This call will not be end-to-end encrypted.',
    own: 'People reach you at',
    copy: 'Copy',
    copied: 'Copied',
    notCopied: 'Not copied',
    keepOpen: 'Keep this tab open to receive calls.',
  },
  call: {
    hidden: 'Hidden caller',
    from: (domain: string) => `from ${domain}`,
    hiddenFrom: (domain: string) => `Hidden caller from ${domain}`,
    unverified: 'Unverified: anyone could claim this origin',
    notEndToEnd: 'Not end-to-end encrypted',
    answer: 'Answer',
    decline: 'Decline',
    mute: 'Mute',
    hangUp: 'Hang up',
    direct: 'Direct: your IP address is visible',
    muted: 'They cannot hear you',
  },
  keys: {
    title: 'Your four words',
    lead: 'Read them to each other. If they differ, someone is in between: hang up.',
    match: 'They match',
    compared: 'You compared these words',
    used: 'Keys so far',
    window: 'Playout window',
    milliseconds: (ms: number | undefined) => (ms === undefined ? 'None' : `${Math.round(ms)} ms`),
    dropped: 'Frames dropped',
  },
  exposure: {
    title: 'Who can see what',
    visited: 'The visited server',
    home: 'Your server',
    transit: 'Servers in between',
    peerHome: 'Their server',
    peer: 'The other person',
    you: (seen: boolean): string => (seen ? 'Sees your name' : 'Your name is hidden'),
    them: (seen: boolean): string => (seen ? 'Sees their name' : 'Their name is hidden'),
    place: {
      pending: message(
        'Your IP address has gone to nobody but your own server and its relays.',
        'The servers on the way see the domains and the time of the call.',
      ),
      single: message(
        'One relay hides your IP address.',
        'The other side sees that relay, which may show your region. Your server and the relay see your address.',
      ),
      pair: message(
        'Two relays hide your IP address.',
        'The other side sees only the exit relay, though the exit can tell which relay you use. That relay and your server see your address. The delay hints at how far away you are.',
      ),
      chain: message(
        'A chain of relays hides where you are.',
        'The other side sees only the exit relay, and the exit only the relay next to it. Your server and its access relays see your IP address. The delay hints at how far away you are.',
      ),
      direct: message(
        'Your IP address is visible.',
        'This call is direct, so the other person and every server on the way can see it, and with it roughly where you are.',
      ),
    },
    speech: {
      verified: message(
        'Speech is end-to-end encrypted,',
        'under a new key every second. You have compared the words, so no server can listen.',
      ),
      pinned: message(
        'Speech is end-to-end encrypted,',
        'under a new key every second. No server can listen, unless it swapped a key before your first call: the words would show that.',
      ),
      unverified: message(
        'Speech is end-to-end encrypted,',
        'under a new key every second. Until you compare the words, you trust the servers not to have swapped a key.',
      ),
      transport: message(
        'Speech is encrypted only in transit',
        '(DTLS-SRTP). Any server on the way could swap the keys and listen.',
      ),
    },
    messages: 'SIP messages as they left',
    noMessages: 'Nothing has left yet.',
  },
  settings: {
    title: 'Settings',
    back: 'Done',
    mode: 'Privacy mode',
    modeLead: 'For the calls that you place. Your own server always knows who you are.',
    privacy: 'Your name and place',
    onlyToVerified: message(
      'Show my name only to verified keys',
      'Until you have compared the four words with someone, they see “Hidden caller” even if you choose to show your name.',
    ),
    allowDirect: message(
      'Offer a direct call when no relay answers',
      'You are asked each time. A direct call shows your IP address to the other person and the servers on the way, and anyone who can block your relays can bring the question up.',
    ),
    playout: 'Playout',
    playoutLead: 'How long this device waits for sound that is late.',
    disallowed: 'Your operator has turned this off.',
    slowOpener:
      'This server runs without its native addon. Names are hidden just as well, but it can set up fewer calls a second.',
    account: 'Your account',
    signOut: 'Sign out',
    signOutLead: 'Signing out erases this account from this browser, in every tab.',
  },
};
