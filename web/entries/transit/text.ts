/** The demo's page about the proxy in the middle. */
import type { DemoRelay } from '../../../shared/api/demo.ts';
import type { Call } from './calls.ts';
import type { Connection } from './use-feed.ts';

const status: Record<Connection, string> = {
  connecting: 'Connecting',
  live: 'Live',
  reconnecting: 'Is the demo running?',
};

const states: Record<Call['state'], string> = {
  calling: 'Calling',
  ringing: 'Ringing',
  answered: 'In progress',
  ended: 'Ended',
  unanswered: 'Not answered',
};

const roles: Record<DemoRelay['role'], { title: string; knows: string; blind: string }> = {
  access: {
    title: 'Access relay',
    knows: 'its own browser’s address, and the exit.',
    blind: 'a name, or where the other person is.',
  },
  middle: {
    title: 'Middle relay',
    knows: 'its neighbours, and the exit. It keeps nothing for a call.',
    blind: 'a name, or either person’s address.',
  },
  exit: {
    title: 'Shared exit',
    knows: 'its neighbours, and a sealed route back to each side.',
    blind: 'a name, or either person’s address or access relay.',
  },
};

export const transit = {
  status,
  title: 'What the proxy in the middle sees',
  lead: 'Every call between the two domains passes through this SIP proxy. It reads each message, as any carrier could, but it holds no key of either domain.',
  path: 'The path of a call',
  here: 'this proxy',
  sealed: {
    title: 'PrivaSIP',
    vacancy: 'In the caller’s settings, choose any mode that hides a name, and call again.',
  },
  plain: {
    title: 'Plain SIP',
    vacancy: 'To compare, choose the mode “plain” in the caller’s settings, and call again.',
  },
  footer: 'Speech does not pass through the proxy. Only recent messages are kept.',
  firstSteps: {
    title: 'No calls yet',
    steps: [
      'Open the two invitations that “sotto demo” printed, each in its own tab.',
      'Call one address from the other. The call appears here as it rings.',
      'Choose the mode “plain” in the caller’s settings, call again, and compare.',
    ],
  },
  call: {
    states,
    called: 'called',
    someone: 'someone',
    at: (domain: string) => `at ${domain}`,
    from: (domain: string) => `from ${domain}`,
    caller: 'Caller',
    callee: 'Callee',
    pseudonym: (domain: string) => `A one-time pseudonym, sealed to ${domain}.`,
    clear: 'Named in the clear, for every proxy to read.',
    also: 'Also visible',
    always: 'The time, the length of the call and the kind of browser.',
    addresses: 'The addresses in the SDP. On a relayed call they are the exit’s, the same for everyone:',
  },
  entry: {
    title: 'What the entry sees',
    lead: (url: string) =>
      `Someone who comes through the entry at ${url} shows their address only there, and not to their home. This is all that it knows. It sees no name, link or SIP.`,
    vacancy: 'Nobody uses it now. Open an invitation “through the entry”, as “sotto demo” printed it.',
    channel: (address: string, home: string) => `${address} to ${home}`,
    traffic: (since: string, up: string, down: string) =>
      `Since ${since}: ${up} bytes up and ${down} down, sealed and padded.`,
    relay: (browsers: number, packets: string) =>
      `It is their access relay too. Browser addresses there: ${browsers}. Packets: ${packets}.`,
  },
  relays: {
    roles,
    title: 'What each relay knows',
    lead: 'Speech takes another way, through five relays that cannot listen to it. The figures are the relays’ own counters.',
    knows: 'Knows',
    blind: 'Never learns',
    browsers: 'Browser addresses',
    routes: 'Sealed routes',
    packets: 'Packets',
    refreshes: 'Route refreshes',
    linked: (neighbours: string[]) => `Linked to ${neighbours.join(' and ') || 'nothing'}`,
  },
};
