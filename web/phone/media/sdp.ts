/** Cuts session descriptions down to what a call needs: Opus and a data channel. */

import { type MediaDescription, parse, type SessionDescription, write } from 'sdp-transform';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { RATES, type Rate } from '../../../shared/boat/index.ts';
import { Failure } from '../../base/failure.ts';
import type { Candidate } from '../relay/candidates.ts';

/** A constant bit rate, because the sizes of packets that follow speech give words away (RFC 6562). */
const OPUS_PARAMETERS = `minptime=10;useinbandfec=1;usedtx=0;cbr=1;maxaveragebitrate=${RATES[0].bitrate}`;
/** Anchored, because the other side can write the same words into lines of free text. */
const OPUS_FMTP = new RegExp(`^(a=fmtp:\\d+ )${OPUS_PARAMETERS}`, 'gm');

/** Below this, Opus spends its bits better on 8 kHz of speech than on all that can be heard. */
const FULLBAND_FROM = 20_000;
/** An encoder that ignores `cbr`, as Firefox's does, gets this share of a rate, so that its longest packets fit. */
const VARIABLE_SHARE = 0.7;
/** RFC 7587 section 6.1. */
const MIN_BITRATE = 6000;

/**
 * All that the browser sees of the other side's description, which any server may have edited. Lines that
 * are not listed go, because a browser reads some that this parser does not, such as `a=extmap:1/ …`.
 */
const KEPT = new Set([
  ...['version', 'origin', 'name', 'timing', 'groups', 'msidSemantic', 'media'],
  ...['type', 'port', 'protocol', 'payloads', 'mid', 'bundleOnly', 'direction', 'msid', 'ssrcs'],
  ...['connection', 'icelite', 'iceUfrag', 'icePwd', 'candidates', 'endOfCandidates', 'fingerprint', 'setup'],
  ...['rtp', 'fmtp', 'rtcpMux', 'rtcpRsize', 'sctpPort', 'maxMessageSize'],
]);

const opusOf = (media: MediaDescription) =>
  media.rtp.find(({ codec }) => String(codec).toLowerCase() === 'opus');

/** Whether an offer has what a browser needs, so that the phone never rings for a call it cannot take. */
export const isAnswerable = (sdp: string): boolean => parseUsable(sdp) !== undefined;

function parseUsable(sdp: string): SessionDescription | undefined {
  if (sdp.trim().split(/[\r\n]+/).length > CLIENT_LIMITS.sdpLines) return undefined;
  const session = parse(sdp);
  const { media, fingerprint } = session;
  if (media.length > CLIENT_LIMITS.sdpSections) return undefined;
  const audio = media.find(({ type }) => type === 'audio');
  const isUsable = audio && Number(audio.port) > 0 && opusOf(audio) && (audio.fingerprint ?? fingerprint);
  return isUsable ? session : undefined;
}

/** The browser's own description, as it may leave. `tones` keeps DTMF, for a call without the end-to-end layer. */
export function outbound(sdp: string, tones = false): string {
  const session = narrow(parse(sdp), tones);
  // All candidates are in the description; none trickles in later.
  for (const section of [session, ...session.media]) delete section.iceOptions;
  for (const [index, media] of session.media.entries()) {
    // The sections are bundled on the transport of the first (RFC 9143).
    media.candidates = index === 0 ? bestCandidates(media.candidates ?? []) : [];
  }
  return write(session);
}

/** The other side's description, as the browser may see it. What it lacks, the browser does not send. */
export function inbound(sdp: string, tones = false): string {
  const parsed = parseUsable(sdp);
  if (!parsed) throw new Failure('incompatible');
  const session = narrow(parsed, tones);
  for (const section of [session, ...session.media]) {
    for (const name of Object.keys(section)) if (!KEPT.has(name)) Reflect.deleteProperty(section, name);
  }
  // Desk phones label no section (RFC 5888). A browser needs labels, and numbers its own in this way.
  for (const [index, media] of session.media.entries()) media.mid ??= String(index);
  return write(session);
}

/**
 * Has the browser that takes an `inbound` description encode for the frame layer (RFC 7587 section 6.1). That pads every
 * packet, so the best rate has no need of `cbr`, which makes the encoder more than half as dear again. The others fill
 * their room. Only Chromium, which alone has `userAgentData`, is known to obey it.
 */
export function atRate(sdp: string, rate: Rate, obeysCbr = 'userAgentData' in navigator): string {
  const fillsRoom = rate !== RATES[0];
  const share = fillsRoom && !obeysCbr ? VARIABLE_SHARE : 1;
  const parameters = [
    // A copy does better what Opus's own redundancy would.
    `minptime=10;useinbandfec=${Number(rate.copies === 0)};usedtx=0;cbr=${Number(fillsRoom)}`,
    ...(rate.bitrate < FULLBAND_FROM ? ['maxplaybackrate=16000'] : []),
    `maxaveragebitrate=${Math.max(MIN_BITRATE, Math.round(share * rate.bitrate))}`,
  ];
  return sdp.replace(OPUS_FMTP, `$1${parameters.join(';')}\r\na=ptime:${rate.frameMs}`);
}

function narrow(session: SessionDescription, tones: boolean): SessionDescription {
  // SRTP leaves header extensions in the clear, and one of them is the speaker's loudness.
  delete session.ext;
  delete session.extmapAllowMixed;
  for (const media of session.media) {
    delete media.ext;
    delete media.extmapAllowMixed;
    const opus = opusOf(media);
    if (!opus) continue;
    delete media.rtcpFb;
    // Only the frame layer chooses the pace.
    delete media.ptime;
    delete media.maxptime;
    const events = media.rtp.filter(
      ({ codec }) => tones && String(codec).toLowerCase() === 'telephone-event',
    );
    media.rtp = [opus, ...events];
    media.payloads = media.rtp.map(({ payload }) => payload).join(' ');
    media.fmtp = [{ payload: opus.payload, config: OPUS_PARAMETERS }];
  }
  return session;
}

/** Chromium checks its cheapest network first, and any other 48 ms later. */
const costOf = (candidate: Candidate) => candidate['network-cost'] ?? 0;

/** Takes IPv4 and IPv6 in turn, so that a host with many addresses of one family still offers the other. */
function bestCandidates(candidates: Candidate[]): Candidate[] {
  const usable = candidates
    .filter(({ transport, component }) => transport.toLowerCase() === 'udp' && component === 1)
    .sort((a, b) => costOf(a) - costOf(b) || b.priority - a.priority);
  const isV6 = ({ ip }: Candidate) => ip.includes(':');
  const rank = (candidate: Candidate) => usable.filter((c) => isV6(c) === isV6(candidate)).indexOf(candidate);
  return usable
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, CLIENT_LIMITS.candidates)
    .map(({ generation, 'network-id': id, 'network-cost': cost, ...standard }) => standard);
}
