/** The candidates of a relayed call, both ways. */
import type { MediaDescription } from 'sdp-transform';
import { parse, write } from 'sdp-transform';
import * as z from 'zod/mini';
import type { RelayRequest } from '../../../shared/api/home.ts';
import { fromAlias, hasAlias, toAlias } from '../../../shared/relay/alias.ts';
import { Failure } from '../../base/failure.ts';

/**
 * A browser's own values tell of the user: the priority gives the transport to the access relay and the kind of
 * network, the foundation is a hash of local addresses, and `raddr` may be the address itself. These are the
 * same for everyone: the highest relay priority (RFC 8445 section 5.1.2.1), and RFC 8839 section 5.1's blanks.
 */
const UNIFORM = {
  foundation: '1',
  component: 1,
  transport: 'udp',
  priority: 16_777_215,
  type: 'relay',
  rport: 9,
};

const ipAddress = z.union([z.ipv4(), z.ipv6()]);
const hasAddress = ({ ip }: Candidate) => ipAddress.safeParse(ip).success;

/** The browser's description with one candidate, and no address in it but the exit's. */
export function concealed(sdp: string, aliasKey: string): string {
  const session = parse(sdp);
  const relayed = session.media[0]?.candidates?.find(({ type }) => type === 'relay');
  if (!relayed) throw new Failure('relay_failed');
  const { ip, port } = fromAlias(aliasKey, relayed);
  const [version, blank] = ip.includes(':') ? [6, '::'] : [4, '0.0.0.0'];
  delete session.connection;
  for (const [index, media] of session.media.entries()) {
    delete media.rtcp;
    delete media.endOfCandidates;
    media.connection = { version, ip: index === 0 ? ip : blank };
    // Port 0 is no address, but rejects a section (RFC 3264 section 6).
    if (media.port !== 0) media.port = index === 0 ? port : UNIFORM.rport;
    media.candidates = index === 0 ? [{ ...UNIFORM, ip, port, raddr: blank }] : [];
  }
  return write(session);
}

/**
 * The other side's description, with an alias in place of each candidate's address. Candidates that are names are
 * dropped: whoever runs a name sees who resolves it.
 *
 * `path` counts the call's paths from 1, and becomes the priority of a relayed browser's candidate. Aliases make a
 * working pair look peer-reflexive, which ranks higher than a new one. Chromium would then not try the new pair until
 * the old one had been silent for 2.5 s. A pair ranks by the lower of its two priorities (RFC 8445 section 6.1.2.3).
 */
export function withAliases(sdp: string, aliasKey: string, path: number): string {
  const session = parse(sdp);
  Reflect.deleteProperty(session, 'candidates');
  for (const media of session.media) {
    const usable = (media.candidates ?? []).filter((one) => hasAddress(one) && hasAlias(one));
    media.candidates = usable.map((one) => ({
      ...one,
      ...toAlias(aliasKey, one),
      priority: one.priority === UNIFORM.priority ? path : one.priority,
    }));
  }
  return write(session);
}

export function firstCandidate(sdp: string): RelayRequest['offered'] {
  const first = parse(sdp).media[0]?.candidates?.find(hasAddress);
  return first && Number.isSafeInteger(first.port) ? { address: first.ip, port: first.port } : undefined;
}

export const addressesIn = (sdp: string): string[] =>
  parse(sdp).media.flatMap(({ candidates = [] }) => candidates.map(({ ip }) => ip));

/**
 * A browser gathers candidates anew if this differs from the last description's: for a new section, or for
 * another user name or password, either of which restarts ICE (RFC 8839 section 4.4.1.1.1).
 */
export function transportsOf(sdp: string): string {
  const { media, iceUfrag, icePwd } = parse(sdp);
  return JSON.stringify(
    media.map((one) => [one.mid, one.port === 0, one.iceUfrag ?? iceUfrag, one.icePwd ?? icePwd]),
  );
}

export const ufragOf = (sdp = ''): string => /^a=ice-ufrag:(\S+)/m.exec(sdp)?.[1] ?? '';

/** The browser's description, with the candidates that it has reported for it, if it holds none. */
export function withGathered(
  sdp: string,
  gathered: Pick<RTCIceCandidate, 'candidate' | 'usernameFragment'>[],
): string {
  if (sdp.includes('a=candidate:')) return sdp;
  const own = gathered.filter(({ usernameFragment }) => usernameFragment === ufragOf(sdp));
  const lines = own.map(({ candidate }) => `a=${candidate.replace(/ ufrag \S+/, '')}\r\n`);
  return sdp.replace(/^(?=a=ice-ufrag:)/m, lines.join(''));
}

export type Candidate = NonNullable<MediaDescription['candidates']>[number];
