/** Roaming, ordinary SIP servers and the keypad. */
import { message } from './message.ts';

export const interopFailures = {
  visit_unreachable: message(
    'The visited server does not connect you',
    'It is down, takes no visitors, or cannot reach your own server. Sotto never goes round it by itself: wait, or stop roaming in the settings.',
  ),
  visit_refused: message(
    'The visited server refused you',
    'Check the name and secret that its operator gave you, or stop roaming in the settings.',
  ),
  visit_incomplete: message(
    'Those details cannot be right',
    'Give your name at the visited server as name@domain, and its secret. It cannot be your own server.',
  ),
};

export const interop = {
  roaming: {
    title: 'Roaming',
    lead: 'Make and take calls through another domain’s server. It learns your name there, your home’s domain and the domains that you talk to, but not your name at home. This page still comes from your own server.',
    name: 'Name at the visited server',
    placeholder: 'name@example.net',
    secret: 'Secret',
    hint: 'The operator of that server gives you both. They stay on this device.',
    start: 'Start roaming',
    working: 'Starting…',
    through: (domain: string) => `Your calls go through ${domain}.`,
    as: (name: string) => `It knows you as ${name}.`,
    callText: 'You can change this when the call has ended.',
    down: 'There is no connection just now. The notice at the top says why.',
    stop: 'Stop roaming',
    noPlain: 'Not while you roam: it would show the visited server your name.',
  },
  ordinary: {
    label: 'On an ordinary SIP server',
    detail: (on: boolean): string =>
      on ? 'Servers on the way will read whom you dial.' : 'For a domain that does not run Sotto.',
  },
  keypad: {
    title: 'Keypad',
    names: { '*': 'Star', '#': 'Hash' } as Record<string, string>,
    sent: 'Tones sent',
    caveat: 'Tones are no better protected than this call’s speech.',
  },
};
