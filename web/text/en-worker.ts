import { message } from './message.ts';

/** The service worker's, which is built apart from the page. They go into HTML as they are. */
export const workerText = {
  language: 'en',
  ring: message('Incoming call', 'Open Sotto to see who it is. If nothing rings, they have hung up.'),
  unreachable: {
    tab: 'Unreachable · Sotto',
    title: 'Nobody can reach you',
    detail: 'Your server does not answer. Check your network. This page opens Sotto as soon as it can.',
  },
};
