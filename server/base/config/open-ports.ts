import { type Config, outerPortOf, sipsOf, turnsOf } from './config.ts';

/** Whether the page, SIP and TURN can all be had on one port. */
export const isSinglePort = ({ public: reach }: Config): boolean =>
  Boolean(reach?.sip_name && reach.turn_name);

/** What a firewall must let in for browsers and other domains. Desk phones and further relays need more. */
export function openPortsText(config: Config): string {
  const { turn, media } = config.ports;
  const tcp = [...new Set([outerPortOf(config), sipsOf(config).port, turnsOf(config).port])];
  const udp = `UDP ${turn} and ${media.first}-${media.last}`;
  return isSinglePort(config)
    ? `TCP ${tcp.join()} and, if you can, ${udp}`
    : `TCP ${[...tcp, turn].join(', ')}; ${udp}`;
}
