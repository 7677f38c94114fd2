/** How a call's sound travels. It is direct only if the person says so. */
import type { AccessRelay, RelayPath, RelayRequest } from '../../../shared/api/home.ts';
import { newAliasKey } from '../../../shared/relay/alias.ts';
import { Failure } from '../../base/failure.ts';
import { abortable } from '../../base/waiting.ts';
import type { Home } from '../home/home.ts';
import { hedged } from '../sip/stale-connections.ts';
import { firstCandidate } from './candidates.ts';
import { type Answer, iceServerOf, soonestRelay } from './probe.ts';

export type PathKind = RelayPath | 'direct';

export interface Path {
  kind: PathKind;
  ice: Pick<RTCConfiguration, 'iceServers' | 'iceTransportPolicy'>;
  /** A relayed path has one. The connection knows every address only by its alias under this key. */
  aliasKey?: string;
  /** A relayed path's access relay. */
  via?: Answer;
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

/** What a running call knows of its relays. */
export interface PastPaths {
  inUse: Path;
  /** Its relay has just won a probe. The home is asked again all the same, since it may have found the exit dead. */
  probed?: Path | undefined;
}

/**
 * Rejects with `relay_none` if the domain has no relay at all, and with `relay_silent` if none is up or answers.
 * `onLikely` is told of a path that will probably win the probe, so that the call can allocate meanwhile. That is the
 * one in use or the only relay's, since an allocation through any other could show the exit a further access relay.
 */
export async function relayedPath(
  home: Pick<Home, 'relays'>,
  request: PathRequest,
  ended: AbortSignal,
  { past, onLikely }: { past?: PastPaths; onLikely?(path: Path): void } = {},
): Promise<Path> {
  const { access, relayless } = await abortable(home.relays(request), ended);
  const probed = listed(access, past?.probed);
  const likely = probed ?? (past ? listed(access, past.inUse) : onlyOf(access));
  try {
    if (likely) onLikely?.(pathVia(likely, request));
  } catch {
    // A URL that this browser refuses loses the probe too.
  }
  const via = probed ?? (await soonestRelay(access, past?.inUse.via?.url, ended));
  ended.throwIfAborted();
  if (!via) throw new Failure(relayless ? 'relay_none' : 'relay_silent');
  return pathVia(via, request);
}

const pathVia = (via: Answer, { aliasKey }: PathRequest): Path => ({
  kind: via.relay.path,
  aliasKey,
  via,
  ice: { iceServers: [iceServerOf(via.url, via.relay.call)], iceTransportPolicy: 'relay' },
});

function onlyOf([relay, other]: AccessRelay[]): Answer | undefined {
  const url = relay?.urls[0];
  return relay && url && !other ? { relay, url } : undefined;
}

/** For a running call, whose connections to the home may have died with the old network. */
export const renewedPath = (
  home: Pick<Home, 'relays'>,
  request: PathRequest,
  ended: AbortSignal,
  past: PastPaths,
): Promise<Path> =>
  relayedPath({ relays: () => hedged(() => home.relays(request)) }, request, ended, { past });

/** The path's URL, if `access` has it. */
function listed(access: AccessRelay[], path: Path | undefined): Answer | undefined {
  const url = path?.via?.url;
  const relay = access.find(({ urls }) => url && urls.includes(url));
  return relay && url ? { relay, url } : undefined;
}

export const haveSameRelay = ({ via }: Path, other: Path): boolean =>
  via !== undefined && listed([via.relay], other) !== undefined;
