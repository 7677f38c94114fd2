import type { FailureCode } from '../base/failure.ts';
import { interopFailures } from './en-interop.ts';
import { type Message, message } from './message.ts';

export const failures: Record<FailureCode, Message> = {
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
  overloaded: message('The server is busy or not ready', 'Wait a minute, then try again.'),
  invitation_unknown: message(
    'This invitation is used or has expired',
    'If you made your account with it, sign in. Otherwise check that you copied all of the link, or ask whoever invited you for a new one.',
  ),
  password_short: message(
    'That password is too short',
    'Use at least 8 characters. A few unrelated words work well.',
  ),
  password_mismatch: message('The passwords differ', 'Type the same password in both fields.'),
  password_wrong: message('That is not your password', 'Nothing was changed. Type it again.'),
  recovery_unvouched: message(
    'Make a new recovery code first',
    'Another device has changed your recovery code. Nothing was changed. Remove any device that you do not know, make a new code, and try again.',
  ),
  recovery_failed: message(
    'Wrong user name or recovery code',
    'A code has 32 letters and digits, and only the newest one works.',
  ),
  bad_contact_link: message('That contact link is damaged', 'Part of it may be missing. Ask for it again.'),
  sign_in_failed: message('Wrong user name or password', 'Check both and try again.'),
  account_disabled: message(
    'Your account is disabled',
    'Your operator has switched it off, and only they can switch it on again. Your contacts and keys are kept.',
  ),
  password_unconfirmed: message(
    'Your password may have been changed',
    'The server’s answer did not arrive. Keep both passwords. When you are next asked to sign in, try the new one first.',
  ),
  recovery_unconfirmed: message(
    'Your earlier code may have stopped working',
    'The server’s answer did not arrive. Make a new code as soon as the server can be reached.',
  ),
  block_ambiguous: message(
    'That is both a person you know and a domain',
    'For the person, type their whole address. For the domain, put an @ in front of it.',
  ),
  too_many_requests: message('Too many attempts', 'Wait a few minutes, then try again.'),
  device_revoked: message(
    'The server no longer knows this device',
    'The device was removed, the password was changed, or your operator disabled, reset or removed the account. Sign in again, or open your new invitation if you were sent one.',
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
  microphone_unplugged: message(
    'Your microphone was unplugged',
    'You are muted, because the one that took its place may hear the whole room. Turn “Mute” off to use it.',
  ),
  camera_refused: message(
    'The camera is blocked',
    'Allow the camera for this page, with the icon beside the browser’s address bar, then try again.',
  ),
  camera_missing: message('No camera was found', 'Connect a camera, then try again.'),
  camera_busy: message('The camera would not start', 'Close other programs that use it, then try again.'),
  screen_failed: message(
    'The screen could not be shared',
    'Check that your system lets this browser record the screen, then try again.',
  ),
  video_failed: message('Video could not be set up', 'The call goes on with sound. Try again.'),
  bad_address: message(
    'That is not a valid address',
    'Write it like name@example.org. For someone on your own server, the name is enough.',
  ),
  domain_unreachable: message(
    'That domain cannot be reached',
    'Check the spelling after the @. If it is right, their server is down or does not run Sotto: try again later.',
  ),
  clocks_differ: message(
    'Your server and theirs disagree about the time',
    'The clock of one of the two servers is wrong, or their certificate has expired. This device is not the cause. Tell your operator.',
  ),
  document_invalid: message(
    'That domain’s keys could not be verified',
    'No call was placed. Try again later, and tell your operator if this goes on.',
  ),
  key_changed: message(
    'A domain’s key has changed',
    'Its server may have been set up anew, or someone may be posing as it. Ask its operator, by another route, whether this is their key before you trust it.',
  ),
  contact_key_changed: message(
    'This person’s key has changed',
    'Their account may have been reset, or someone may be posing as them. Ask them by another route. If you go on, compare the four words.',
  ),
  contact_unproven: message(
    'This call lacks the key that you know for this name',
    'Someone may be posing as them, so it cannot be answered. Decline, and call them back.',
  ),
  certificate_invalid: message(
    'Their key could not be verified',
    'Their phone did not ring. Try again later, and tell your operator if this goes on.',
  ),
  layer_missing: message(
    'The other side answered without end-to-end encryption',
    'Nothing you said was sent. A desk phone answered, or a server removed the protection. Choose “Desk phone” only if you expect one.',
  ),
  tampered: message(
    'The call was tampered with on its way',
    'Sotto stopped it, and nobody could listen. Try again, and tell your operator if this goes on.',
  ),
  keys_lost: message(
    'The two devices could not keep their keys in step',
    'Sotto ended the call rather than go on without them. Check your connection, then call again.',
  ),
  vault_unreadable: message(
    'Your keys could not be read',
    'The copy on your server is damaged, or from a newer release. Reload the page. If that does not help, ask your operator to restore or reset your account.',
  ),
  vault_full: message(
    'Your account has no more room',
    'It holds about 1,500 keys, or fewer with names. Remove some contacts, then try again.',
  ),
  link_unknown: message(
    'That link or line is gone',
    'It has expired, or an owner has just removed it or you.',
  ),
  line_conflict: message('The line changed meanwhile', 'Look at it again, then repeat your change.'),
  last_owner: message(
    'A line needs you as its owner',
    'Nobody else could manage it or its links. Under Links, invite someone as an owner and wait until they have joined, or delete the line.',
  ),
  line_stale: message(
    'The server has an older version of this line',
    'It may have been restored from a backup, or be bringing back someone who was removed. Tick those who still belong on it.',
  ),
  limit_reached: message(
    'There is no room for another',
    'You and each line can have 50 links, a line 50 members, and you can be on 20 lines. Remove one first.',
  ),
  mode_not_allowed: message(
    'Your server does not allow your privacy mode',
    'Sotto never hides less without asking. Choose one of the allowed modes in the settings.',
  ),
  mode_not_offered: message(
    'That domain has no key for your privacy mode',
    'Choose another mode in the settings, or try again later.',
  ),
  ...interopFailures,
  refused: message(
    'The server refused',
    'Your privacy mode may not be allowed there. Choose another in the settings, or ask your operator.',
  ),
  unavailable: message(
    'The call could not be delivered',
    'The server at that address did not take it. Try again, and tell your operator if this goes on.',
  ),
  incompatible: message(
    'The two phones do not understand each other',
    'The other side needs a browser, or a phone with WebRTC and Opus.',
  ),
  relay_none: message(
    'Your server has no relay',
    'A call would have to be direct, which shows your IP address. Tell your operator.',
  ),
  relay_silent: message(
    'No relay answers',
    'A firewall may be in the way. Try another network, and tell your operator if this goes on. Direct calls, which show your IP address, are a choice in Settings.',
  ),
  network_changed: message(
    'Your network changed, so the direct call was stopped',
    'It would have shown your new IP address. Call again if you agree to that.',
  ),
  relay_failed: message(
    'The relay could not carry the call',
    'It may be full, or cut off from the other relays. Your IP address was not shown. Try again, and tell your operator if this goes on.',
  ),
  no_media_path: message(
    'No path for the sound was found',
    'A firewall or a relay did not let it through. Try again, or on another network, and tell your operator if this goes on.',
  ),
  media_lost: message(
    'The sound was cut off',
    'One of you lost the network. Check your connection, then call again.',
  ),
  connection_lost: message(
    'The connection to a server was lost',
    'That ended the call. Call again once the phone is back.',
  ),
  push_refused: message(
    'Notifications are blocked',
    'Allow them for this site in the browser’s settings, and try again.',
  ),
  push_unavailable: message(
    'The browser’s push service does not answer',
    'Private windows and some browsers have none. Keep a tab open instead.',
  ),
  push_not_allowed: message(
    'Your server will not use this push service',
    'It is not a public one. Your operator can permit it.',
  ),
  unexpected: message(
    'Something went wrong',
    'Try again. If it goes on, reload the page or tell your operator.',
  ),
};
