import { z } from 'zod';
import { port } from './values.ts';

const MAX_MEDIA_PORTS = 4096;

const media = z
  .strictObject({ first: port.min(1024), last: port })
  .refine(({ first, last }) => last >= first && last - first < MAX_MEDIA_PORTS, 'expected 1 to 4096 ports');

const usual = portsFrom();

export const ports = z.strictObject({
  http: port,
  https: port,
  sip: port,
  sips: port,
  control: port,
  turn: port.default(usual.turn),
  turns: port.default(usual.turns),
  link: port.default(usual.link),
  media: media.default(usual.media),
});

export type Ports = ReturnType<typeof portsFrom>;

export function portsFrom(base?: number) {
  if (base === undefined) {
    // TURN's are those of RFC 8656 section 5. `media` is below every system's range for outgoing sockets.
    const relay = { turn: 3478, turns: 5349, link: 3479, media: { first: 16_384, last: 16_639 } };
    return { http: 8080, https: 8443, sip: 5060, sips: 5061, control: 9022, ...relay };
  }
  const relay = {
    turn: base + 4,
    turns: base + 5,
    link: base + 6,
    media: { first: base + 30, last: base + 99 },
  };
  return { http: base, https: base + 1, sip: base + 2, sips: base + 3, control: base + 9, ...relay };
}
