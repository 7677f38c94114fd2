/** The part of sdp-transform that the phone uses. The package has no types; `write` keeps all other fields. */
declare module 'sdp-transform' {
  export interface Candidate {
    component: number;
    transport: string;
    priority: number;
    ip: string;
    port: number;
    type: string;
    raddr?: string;
    generation?: number;
    'network-id'?: number;
    'network-cost'?: number;
  }

  interface Attributes {
    fingerprint?: { type: string; hash: string };
    connection?: { version: number; ip: string };
    iceOptions?: string;
    ext?: unknown[];
    extmapAllowMixed?: string;
    candidates?: Candidate[];
  }

  export interface MediaDescription extends Attributes {
    type: string;
    port: number;
    rtcp?: unknown;
    endOfCandidates?: string;
    payloads?: string;
    rtp: { payload: number; codec: string | number }[];
    fmtp: { payload: number; config: string }[];
    rtcpFb?: unknown[];
    ptime?: number;
    maxptime?: number;
  }

  export interface SessionDescription extends Attributes {
    media: MediaDescription[];
  }

  export function parse(sdp: string): SessionDescription;
  export function write(session: SessionDescription): string;
}
