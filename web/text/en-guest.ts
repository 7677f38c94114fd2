/** The words of the guest's page. Its reader may be frightened, and has no operator to ask. */
import { message } from './message.ts';

export const guest = {
  loading: 'One moment…',
  unnamed: 'Private call',
  title: (greeting: string) => (greeting ? `Talk to ${greeting}` : 'Make a private call'),
  lead: 'You need no account, and you do not have to say who you are.',
  call: 'Call',
  again: 'Call again',
  microphone: 'Your browser will ask to use the microphone.',
  facts: {
    title: 'Good to know',
    speech: message(
      'Nobody in between can listen.',
      'The call is encrypted all the way to the person who answers.',
    ),
    name: message('They see no name and no number.', 'They see only which link you used.'),
    server: (domain: string) =>
      message(
        `The server, ${domain}, sees your IP address`,
        'and when you call. That shows whoever runs it roughly where you are. Your internet provider sees that you visited it.',
      ),
    traces: message(
      'Your browser remembers the visit:',
      'this page in its history, and your answer about the microphone. Its cache may name the site too. If someone may check this device, open the link in a private window. Or, afterwards, clear the history and cached files, and reset this page’s permissions.',
    ),
  },
  waiting: {
    status: 'Waiting…',
    notice: (ahead: number) =>
      message(
        ahead === 0
          ? 'Please wait. You are next.'
          : `Please wait. ${ahead === 1 ? 'One caller is' : `${ahead} callers are`} ahead of you.`,
        'Everyone is busy with another call. Keep this page open, and you will be put through. Nobody can hear you yet.',
      ),
  },
  words: {
    title: 'If they ask for your four words',
    lead: 'They should see the same four. If they do not, hang up.',
  },
  endings: {
    finished: message('The call has ended', 'You can close this page.'),
    unanswered: message('Nobody can answer just now', 'You did nothing wrong. Please try again later.'),
    busy: message('Everyone is busy just now', 'Please try again in a few minutes.'),
    tooOften: message('Too many calls just now', 'Please wait a minute, then try again.'),
    unsafe: message(
      'The call was stopped, because it would not have been private',
      'Nobody could listen. Please try again, on another network if you can.',
    ),
    noRelay: message(
      'This server cannot take private calls',
      'It has no relay to hide where you are, so nobody was called. Please reach them another way.',
    ),
    relaySilent: message(
      'The call did not go through',
      'The relay that hides where you are did not answer, so nobody was called. Try again later, or on another network.',
    ),
    cutOff: message('The call was cut off', 'Check your internet connection, then call again.'),
    failed: message(
      'The call did not go through',
      'Check your internet connection, then try again. Another network may help.',
    ),
  },
  obstacles: {
    unknown: message(
      'This link does not work',
      'It may have been turned off, or have run out. Try again later, or ask for a new link.',
    ),
    damaged: message('This link is not complete', 'Check that you copied all of it, or scan the code again.'),
    offline: message('This page cannot reach its server', 'Check your internet connection, then try again.'),
  },
};
