/** The kinds of traffic that the `tls` scenario measures. */
import type { KeyType } from '../../server/app/index.ts';
import type { Mode } from '../../shared/sealed-id/modes.ts';
import type { Connections } from '../generator/traffic.ts';

/** One call, or one registration, within a domain. */
export interface Kind {
  transport: 'udp' | 'tcp' | 'tls' | 'wss';
  connections: Connections;
  certificate: KeyType;
  mutual: boolean;
  mode: Mode;
  /** Not a call: a REGISTER under a pseudonym, on a lasting connection. */
  registration: boolean;
}

export const kind = (transport: Kind['transport'], rest: Partial<Kind> = {}): Kind => ({
  transport,
  connections: 'lasting',
  certificate: 'rsa',
  mutual: false,
  mode: 'plain',
  registration: false,
  ...rest,
});

export const isSecure = ({ transport }: Kind): boolean => transport === 'tls' || transport === 'wss';

export const REGISTRATION = kind('wss', { registration: true, mode: 'privasip2-ecies' });

/** The rows of the report. */
export const TRANSPORT_KINDS = [
  kind('udp'),
  kind('tcp'),
  kind('tcp', { connections: 'new' }),
  ...(['tls', 'wss'] as const).flatMap((transport) => [
    kind(transport),
    kind(transport, { connections: 'resumed' }),
    kind(transport, { connections: 'new', certificate: 'ecdsa' }),
    kind(transport, { connections: 'new' }),
  ]),
  kind('tls', { connections: 'new', certificate: 'ecdsa', mutual: true }),
  kind('tls', { connections: 'new', mutual: true }),
];

const CONNECTIONS = { lasting: 'lasting', new: 'new for each call', resumed: 'resumed for each call' };

export function nameOf(of: Kind): string {
  const certificate = isSecure(of) && of.connections === 'new' && of.certificate.toUpperCase();
  const parts = [
    of.transport.toUpperCase(),
    of.transport !== 'udp' && CONNECTIONS[of.connections],
    certificate,
  ];
  return [...parts, of.mutual && 'mutual'].filter(Boolean).join(', ');
}

export interface Mix {
  name: string;
  /** Against the rate at which the model was fitted. */
  pace: number;
  /** They add up to 1. */
  shares: [share: number, Kind][];
}

/** Calls a second at which the model is fitted. */
export const RATE = 200;

const atPace = (name: string, pace: number): Mix => ({
  name,
  pace,
  shares: [
    [0.5, kind('udp')],
    [0.5, kind('wss')],
  ],
});

/** The same calls at two rates, to fit what the rate does to their cost. */
export const PACES = [atPace('Slowly', 0.5), atPace('Quickly', 2)] as const;

/** To test the model. They hold combinations, and run at rates, that it has not seen. */
export const MIXES: Mix[] = [
  {
    name: 'Browsers on a quiet day',
    pace: 0.75,
    shares: [
      [0.5, kind('wss', { mode: 'privasip2-ecies' })],
      [0.4, REGISTRATION],
      [0.1, kind('wss', { mode: 'privasip2-ecies', connections: 'new' })],
    ],
  },
  {
    name: 'Browsers on mobile networks',
    pace: 1,
    shares: [
      [0.4, kind('wss', { mode: 'privasip2-ecies', connections: 'resumed', certificate: 'ecdsa' })],
      [0.3, kind('wss', { mode: 'privasip1-aes', connections: 'new', certificate: 'ecdsa' })],
      [0.3, REGISTRATION],
    ],
  },
  {
    name: 'An office of desk phones',
    pace: 1.5,
    shares: [
      [0.5, kind('udp')],
      [0.2, kind('tcp')],
      [0.2, kind('tls', { certificate: 'ecdsa' })],
      [0.1, kind('tcp', { connections: 'new' })],
    ],
  },
  {
    name: 'Client certificates and RSA pseudonyms',
    pace: 0.75,
    shares: [
      [0.3, kind('tls', { mode: 'privasip2-rsa', connections: 'new', mutual: true })],
      [0.3, kind('tls', { mode: 'privasip1-rsa', connections: 'resumed', mutual: true })],
      [0.4, kind('tls', { mode: 'privasip1-ecies', mutual: true })],
    ],
  },
  {
    name: 'Some of everything',
    pace: 1.25,
    shares: [
      [0.2, kind('udp', { mode: 'privasip2-ecies' })],
      [0.2, kind('tcp', { mode: 'privasip1-aes', connections: 'new' })],
      [0.2, kind('tls', { mode: 'privasip2-ecies', connections: 'new', certificate: 'ecdsa', mutual: true })],
      [0.2, kind('wss', { mode: 'privasip2-rsa' })],
      [0.2, REGISTRATION],
    ],
  },
];
