/**
 * The two video sections of a call. No description of them ever leaves: each side writes the other's from
 * this fixed text and the sources that came over the data channel.
 */

import { parse, write } from 'sdp-transform';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';

/** Also the sections' mids. */
export const VIDEO_KINDS = ['camera', 'screen'] as const;
export type VideoKind = (typeof VIDEO_KINDS)[number];

export interface Source {
  ssrc: number;
  /** Of retransmissions (RFC 4588). */
  rtx?: number;
}
export type Sources = Record<VideoKind, Source>;

/** VP8 alone, which every browser has (RFC 7742 section 5) and the frame layer knows. */
const FORMAT = [
  'a=sendrecv',
  'a=rtcp-mux',
  'a=rtcp-rsize',
  // The only header extension is a packet counter, for congestion control. Audio does not carry it.
  'a=extmap:7 http://www.ietf.org/id/draft-holmer-rmcat-transport-wide-cc-extensions-01',
  'a=rtpmap:96 VP8/90000',
  ...['nack', 'nack pli', 'ccm fir', 'transport-cc'].map((feedback) => `a=rtcp-fb:96 ${feedback}`),
  'a=rtpmap:97 rtx/90000',
  'a=fmtp:97 apt=96',
];

const TRANSPORT = /^a=(?:ice-ufrag|ice-pwd|fingerprint|setup):.*/gm;

const isVideoMid = (mid: unknown) => VIDEO_KINDS.some((kind) => kind === mid);

function linesOf(kind: VideoKind, { ssrc, rtx }: Source): string[] {
  const group = rtx ? [`a=ssrc-group:FID ${ssrc} ${rtx}`] : [];
  return [...group, ...(rtx ? [ssrc, rtx] : [ssrc]).map((id) => `a=ssrc:${id} cname:${kind}`)];
}

/** The other side's description, with video bundled on the transport of its audio (RFC 9143). */
export function withVideo(sdp: string, sources: Sources | undefined): string {
  const transport = sdp.split(/^m=/m)[1]?.match(TRANSPORT) ?? [];
  const sections = VIDEO_KINDS.flatMap((kind) => [
    'm=video 9 UDP/TLS/RTP/SAVPF 96 97',
    'c=IN IP4 0.0.0.0',
    `b=TIAS:${CLIENT_LIMITS.videoBitsPerSecond}`,
    ...transport,
    `a=mid:${kind}`,
    `a=msid:${kind} ${kind}`,
    ...FORMAT,
    ...(sources ? linesOf(kind, sources[kind]) : []),
  ]);
  return `${sdp.replace(/^a=group:BUNDLE.*/m, `$& ${VIDEO_KINDS.join(' ')}`)}${sections.join('\r\n')}\r\n`;
}

/**
 * The browser's own description as it would be had there been no video. That includes its version, which
 * the browser also counts up for each change that no server saw.
 */
export function withoutVideo(sdp: string, version: number): string {
  const session = parse(sdp);
  session.origin.sessionVersion = version;
  session.media = session.media.filter(({ mid }) => !isVideoMid(mid));
  for (const group of session.groups ?? []) {
    const mids = String(group.mids).split(' ');
    group.mids = mids.filter((mid) => !isVideoMid(mid)).join(' ');
  }
  return write(session);
}

export const versionOf = (sdp: string): number => parse(sdp).origin.sessionVersion;

/** From the browser's own description. Nothing until that has both sections. */
export function sourcesOf(sdp: string): Sources | undefined {
  const { media } = parse(sdp);
  const [camera, screen] = VIDEO_KINDS.map((kind): Source | undefined => {
    const section = media.find(({ mid }) => mid === kind);
    const pair = section?.ssrcGroups?.find(({ semantics }) => semantics === 'FID');
    const [ssrc = section?.ssrcs?.[0]?.id, rtx] = pair?.ssrcs.split(' ').map(Number) ?? [];
    return ssrc ? { ssrc, rtx } : undefined;
  });
  return camera && screen && { camera, screen };
}
