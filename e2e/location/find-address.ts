/** RFC 8489 section 14.2. */
const MAGIC_COOKIE = [0x21, 0x12, 0xa4, 0x42];

/** The forms in which an IPv4 address is in `data`: as text, as in an IP header, or as STUN masks it. */
export function findAddress(address: string, data: Buffer | string): string[] {
  const bytes = address.split('.').map(Number);
  const forms = {
    text: Buffer.from(address),
    bytes: Buffer.from(bytes),
    masked: Buffer.from(bytes.map((byte, i) => byte ^ (MAGIC_COOKIE[i] as number))),
  };
  return Object.entries(forms).flatMap(([form, needle]) => (Buffer.from(data).includes(needle) ? form : []));
}

/** The different candidates in some SIP, without their ports. */
export const candidatesIn = (frames: string[]): string[] => [
  ...new Set(
    frames
      .join('')
      .match(/(?<=^a=candidate:).*/gm)
      ?.map((line) => line.replace(/\d+ typ/, 'PORT typ')),
  ),
];

/** What every relayed browser should offer. */
export const uniformCandidate = (exit: string): string =>
  `1 1 udp 16777215 ${exit} PORT typ relay raddr 0.0.0.0 rport 9`;
