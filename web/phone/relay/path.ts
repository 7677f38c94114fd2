/** How a call's sound travels. It is direct only if the person says so. */
import type { RelayPath, RelayRequest } from '../../../shared/api/home.ts';
import { newAliasKey } from '../../../shared/relay/alias.ts';
import { Failure } from '../../base/failure.ts';
import { abortable } from '../../base/waiting.ts';
import type { Home } from '../home/home.ts';
import { hedged } from '../sip/stale-connections.ts';
import { firstCandidate } from './candidates.ts';
import { iceServerOf, soonestRelay } from './probe.ts';

export type PathKind = RelayPath | 'direct';

export interface Path {
  kind: PathKind;
  ice: Pick<RTCConfiguration, 'iceServers' | 'iceTransportPolicy'>;
  /** A relayed path has one. The connection knows every address only by its alias under this key. */
  aliasKey?: string;
}

/** No STUN server: asking one would tell a third party of every call. */
export const DIRECT: Path = { kind: 'direct', ice: { iceServers: [] } };

export type PathRequest = RelayRequest & { aliasKey: string };

/** One serves all the paths of a call, because a connection keeps the other side's aliases when its path changes. */
export const requestFor = (domain: string, offer?: string): PathRequest => ({
  domain,
  offered: offer ? firstCandidate(offer) : undefined,
  aliasKey: newAliasKey(),
});

/** Rejects with `relay_none` if the domain has no relay at all, and with `relay_silent` if none is up or answers. */
export async function relayedPath(
  home: Pick<Home, 'relays'>,
  request: PathRequest,
  ended: AbortSignal,
): Promise<Path> {
  const { access, relayless } = await abortable(home.relays(request), ended);
  const soonest = await soonestRelay(access, ended);
  ended.throwIfAborted();
  if (!soonest) throw new Failure(relayless ? 'relay_none' : 'relay_silent');
  const { relay, url } = soonest;
  return {
    kind: relay.path,
    aliasKey: request.aliasKey,
    ice: { iceServers: [iceServerOf(url, relay.call)], iceTransportPolicy: 'relay' },
  };
}

/** For a running call, whose connections to the home may have died with the old network. */
export const renewedPath = (
  home: Pick<Home, 'relays'>,
  request: PathRequest,
  ended: AbortSignal,
): Promise<Path> => relayedPath({ relays: () => hedged(() => home.relays(request)) }, request, ended);
