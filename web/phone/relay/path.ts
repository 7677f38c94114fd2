/** How a call's sound travels. It is direct only if the person says so. */
import type { RelayPath, RelayRequest } from '../../../shared/api.ts';
import { Failure } from '../../failure.ts';
import type { Home } from '../home.ts';
import { hedged } from '../sip/pool.ts';
import { abortable } from '../waiting.ts';
import { soonestRelay } from './probe.ts';

export type PathKind = RelayPath | 'direct';

/** The home has no relay for the call, or none of them answers this device. */
export type RelayLack = 'none' | 'silent';

export interface Path {
  kind: PathKind;
  ice: Pick<RTCConfiguration, 'iceServers' | 'iceTransportPolicy'>;
}

/** No STUN server: asking one would tell a third party of every call. */
const DIRECT: Path = { kind: 'direct', ice: { iceServers: [] } };

/** `consent` resolves if the person agrees to a direct call. Otherwise they end the call. */
export async function choosePath(
  home: Pick<Home, 'relays'>,
  request: RelayRequest,
  ended: AbortSignal,
  consent: (lack: RelayLack) => Promise<void>,
): Promise<Path> {
  const { access } = await abortable(home.relays(request), ended);
  const soonest = await soonestRelay(access, ended);
  ended.throwIfAborted();
  if (soonest) {
    const { relay, url } = soonest;
    return {
      kind: relay.path,
      ice: { iceServers: [{ urls: url, ...relay.call }], iceTransportPolicy: 'relay' },
    };
  }
  await abortable(consent(access.length === 0 ? 'none' : 'silent'), ended);
  return DIRECT;
}

/** A new path for a running call. One that is relayed stays so, whatever the person would agree to. */
export async function renewPath(
  home: Pick<Home, 'relays'>,
  request: RelayRequest,
  kind: PathKind,
  ended: AbortSignal,
): Promise<Path> {
  if (kind === 'direct') return DIRECT;
  const relays = () => hedged(() => home.relays(request));
  return choosePath({ relays }, request, ended, () => Promise.reject(new Failure('relay_failed')));
}
