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
