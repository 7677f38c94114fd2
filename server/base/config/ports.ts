import { z } from 'zod';
import { port } from './values.ts';

const MAX_MEDIA_PORTS = 4096;

const media = z
  .strictObject({ first: port.min(1024), last: port })
  .refine(({ first, last }) => last >= first && last - first < MAX_MEDIA_PORTS, 'expected 1 to 4096 ports');

const usual = portsFrom();

export const ports = z
  .strictObject({
    http: port.meta({ title: 'The web page and its WebSocket, always on loopback only. 8080, or N.' }),
    https: port.meta({
      title:
        'The web page and its WebSocket, over TLS. 8443, or N+1. A public server with no proxy gets 443.',
    }),
    sip: port.meta({ title: 'SIP over UDP and TCP. 5060, or N+2.' }),
    sips: port.meta({ title: 'SIP over TLS, for phones and other domains. 5061, or N+3.' }),
    control: port
      .optional()
      .meta({ title: 'Ignored. The application reaches the built-in SIP engine in memory.' }),
    turn: port.default(usual.turn).meta({ title: 'TURN over UDP and TCP, from browsers. 3478, or N+4.' }),
    turns: port.default(usual.turns).meta({ title: 'TURN over TLS. 5349, or N+5.' }),
    link: port.default(usual.link).meta({ title: 'UDP from other relays. 3479, or N+6.' }),
    media: media.default(usual.media).meta({
      title: 'Up to 4,096 UDP ports, for media from other exits and desk phones. With a base, N+30 to N+99.',
    }),
  })
  .meta({
    title:
      '`sotto init` writes every port. With `--port-base N`, it counts them from N, as the second number in each row shows.',
  });

export type Ports = ReturnType<typeof portsFrom>;

export function portsFrom(base?: number) {
  if (base === undefined) {
    // TURN's are those of RFC 8656 section 5. `media` is below every system's range for outgoing sockets.
    const relay = { turn: 3478, turns: 5349, link: 3479, media: { first: 16_384, last: 16_639 } };
    return { http: 8080, https: 8443, sip: 5060, sips: 5061, ...relay };
  }
  const relay = {
    turn: base + 4,
    turns: base + 5,
    link: base + 6,
    media: { first: base + 30, last: base + 99 },
  };
  return { http: base, https: base + 1, sip: base + 2, sips: base + 3, ...relay };
}
