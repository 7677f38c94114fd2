/** Every word that the client shows. A translation is another file of this shape. */
import type { Mode } from '../../shared/modes.ts';
import type { Departure } from '../account/account.ts';
import type { FailureCode } from '../failure.ts';
import type { Outcome, Phase } from '../phone/call-state.ts';

export interface Message {
  title: string;
  /** What to do about it, or what it means. */
  detail: string;
}

const message = (title: string, detail: string): Message => ({ title, detail });

const failures: Record<FailureCode, Message> = {
  insecure_page: message(
    'This page is not secure',
    'Browsers allow calls only over HTTPS or on localhost. Open the https:// link to this server, or ask its operator for one.',
  ),
  unsupported_browser: message(
    'This browser cannot make private calls',
    'Open this link in a current Chrome, Edge or Firefox, and check that no setting or extension turns WebRTC off.',
  ),
  storage_unavailable: message(
    'This browser cannot store your account',
    'Allow site data for this page, then reload it.',
  ),
  server_unreachable: message(
    'Your server cannot be reached',
    'Check your internet connection. If that works, the server may be down: try again in a moment.',
  ),
  overloaded: message('The server is too busy', 'Wait a minute, then try again.'),
  invitation_unknown: message(
    'This invitation is used or has expired',
    'If you made your account with it, sign in. Otherwise ask whoever invited you for a new link.',
  ),
  password_short: message(
    'That password is too short',
    'Use at least 8 characters. A few unrelated words work well.',
  ),
  password_mismatch: message('The passwords differ', 'Type the same password in both fields.'),
  sign_in_failed: message(
    'Wrong user name or password',
    'Check both and try again. If you forgot your password, ask your operator for a new invitation.',
  ),
  too_many_requests: message('Too many attempts', 'Wait a few minutes, then try again.'),
  device_revoked: message(
    'The server no longer knows this device',
    'Sign in again. If your account was reset, open the new invitation from your operator.',
  ),
  microphone_refused: message(
    'The microphone is blocked',
    'Allow the microphone for this page, with the icon beside the browser’s address bar, then try again.',
  ),
  microphone_missing: message(
    'No microphone was found',
    'Connect a microphone or a headset, then try again.',
  ),
  microphone_busy: message(
    'The microphone would not start',
    'Close other programs that use it, then try again.',
  ),
  bad_address: message(
    'That is not a valid address',
    'Write it like name@example.org. For someone on your own server, the name is enough.',
  ),
  domain_unreachable: message(
    'That domain cannot be reached',
    'Check the spelling after the @. If it is right, their server is down or does not run Sotto: try again later.',
  ),
  document_invalid: message(
    'That domain’s keys could not be verified',
    'No call was placed. Try again later, and tell your operator if this goes on.',
  ),
  key_changed: message(
    'A domain’s key has changed',
    'Its server may have been set up anew, or someone may be posing as it. Ask its operator, by another route, whether this is their key before you trust it.',
  ),
  mode_not_allowed: message(
    'Your server does not allow your privacy mode',
    'Sotto never hides less without asking. Choose one of the allowed modes in the settings.',
  ),
  mode_not_offered: message(
    'That domain has no key for your privacy mode',
    'Choose another mode in the settings, or try again later.',
  ),
  refused: message(
    'The server refused',
    'Your privacy mode may not be allowed there. Choose another in the settings, or ask your operator.',
  ),
  unavailable: message(
    'Nobody is available at that address',
    'They may be offline, or the name may be wrong; Sotto does not reveal which. Check the spelling, or try later.',
  ),
  incompatible: message(
    'The two phones do not understand each other',
    'The other side needs a browser, or a phone with WebRTC and Opus.',
  ),
  no_media_path: message(
    'No path for the sound was found',
    'Sound goes directly between the two devices, and a router or firewall blocked it. Try again on the same network or VPN.',
  ),
  media_lost: message(
    'The sound was cut off',
    'One of you lost the network. Check your connection, then call again.',
  ),
  connection_lost: message(
    'The connection to your server was lost',
    'That ended the call. Call again once the phone is back.',
  ),
  unexpected: message(
    'Something went wrong',
    'Try again. If it goes on, reload the page or tell your operator.',
  ),
};

const departures: Record<Departure, Message> = {
  signed_out: message('You are signed out', 'Your account was erased from this browser.'),
  signed_out_here_only: message(
    'You are signed out of this browser',
    'Your account was erased here, but the server could not be told and still counts this device. Your operator can reset the account.',
  ),
  signed_out_elsewhere: message(
    'You were signed out in another tab',
    'Sign in again to use the account here.',
  ),
  revoked: failures.device_revoked,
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
const status: Record<Exclude<Phase, 'ended'> | 'ready' | 'incoming' | 'reconnecting' | 'offline', string> = {
  ready: 'Ready',
  connecting: 'Connecting…',
  reconnecting: 'Reconnecting…',
  offline: 'Offline',
  dialling: 'Calling…',
  ringing: 'Ringing…',
  incoming: 'Incoming call',
  connected: 'Connected',
  interrupted: 'Sound interrupted…',
};

/** Scripts find controls by a part of their name: see "Accessible names" in `docs/client.md`. */
export const text = {
  product: 'Sotto',
  tagline: 'Calls that keep quiet about who is calling.',
  failures,
  departures,
  modes,
  outcomes,
  status,
  retry: 'Try again',
  dismiss: 'Dismiss',
  password: 'Password',
  key: { of: (domain: string) => `New key of ${domain}`, trust: 'Trust the new key' },
  invitation: {
    title: 'You are invited',
    checking: 'Checking your invitation…',
    lead: 'Choose a password, and this becomes your address:',
    hint: (length: number) => `At least ${length} characters. It never leaves this browser.`,
    repeat: 'Repeat password',
    submit: 'Create account',
    working: 'Making your keys…',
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
    own: 'People reach you at',
    copy: 'Copy',
    copied: 'Copied',
    keepOpen: 'Keep this tab open to receive calls.',
  },
  call: {
    hidden: 'Hidden caller',
    from: (domain: string) => `from ${domain}`,
    hiddenFrom: (domain: string) => `Hidden caller from ${domain}`,
    unverified: 'Unverified: anyone could claim this origin',
    answer: 'Answer',
    decline: 'Decline',
    mute: 'Mute',
    hangUp: 'Hang up',
    muted: 'They cannot hear you',
  },
  exposure: {
    title: 'Who can see what',
    home: 'Your server',
    transit: 'Servers in between',
    peerHome: 'Their server',
    peer: 'The other person',
    you: (seen: boolean): string => (seen ? 'Sees your name' : 'Your name is hidden'),
    them: (seen: boolean): string => (seen ? 'Sees their name' : 'Their name is hidden'),
    addresses: message(
      'Network addresses are visible.',
      'The other person and every server on the way can see both devices’ IP addresses, the domains and the time of the call.',
    ),
    speech: message(
      'Speech is encrypted',
      'directly between the two devices (DTLS-SRTP). The servers are trusted not to swap the keys.',
    ),
    messages: 'SIP messages as they left',
    noMessages: 'Nothing has left yet.',
  },
  settings: {
    title: 'Settings',
    back: 'Done',
    mode: 'Privacy mode',
    modeLead: 'For the calls that you place. Your own server always knows who you are.',
    disallowed: 'Your operator has turned this off.',
    slowOpener:
      'This server runs without its native addon. Names are hidden just as well, but it can set up fewer calls a second.',
    signOut: 'Sign out',
    signOutLead: 'Signing out erases this account from this browser, in every tab.',
  },
};
