/**
 * TURN and ICE write addresses in the clear, and an exit's address would tell the local network whom a browser calls.
 * So the browser's connection knows every address by an alias, which only the page and its access relay can read.
 *
 * An alias is the address and port encrypted with FF1 (NIST SP 800-38G) under a key of the call.
 * `native/src/relay/access/alias.rs` is the relay's side, and must give the same results.
 */
import { FF1 } from '@noble/ciphers/ff1.js';
import ipaddr from 'ipaddr.js';
import { base64url, fromBase64url, randomBytes } from '../base/bytes.ts';

export const newAliasKey = (): string => base64url(randomBytes(16));

/** Browsers treat these blocks specially, so an alias is in the same one as its address, or in none. */
const KEPT_BLOCKS = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
  '2000::/3',
  'fc00::/7',
  'fe80::/10',
].map((block) => ipaddr.parseCIDR(block));

/** Browsers refuse candidates below it, so a lower port has no alias and is none. */
const FIRST_PORT = 1024;

export interface TransportAddress {
  ip: string;
  port: number;
}

export const hasAlias = ({ port }: TransportAddress): boolean =>
  Number.isInteger(port) && port >= FIRST_PORT && port <= 0xffff;

/** Throws unless `hasAlias`. */
export const toAlias = (key: string, address: TransportAddress) => convert(key, 'encrypt', address);
export const fromAlias = (key: string, alias: TransportAddress) => convert(key, 'decrypt', alias);

/**
 * Repeats the cipher until the result is usable, which is cycle walking (Black and Rogaway, "Ciphers with Arbitrary
 * Finite Domains"). Five times in six, once is enough.
 */
function convert(key: string, direction: 'encrypt' | 'decrypt', from: TransportAddress): TransportAddress {
  if (!hasAlias(from)) throw new RangeError('This port has no alias');
  const cipher = FF1(2, fromBase64url(key));
  const block = blockOf(from);
  const kept = block?.[1] ?? 0;
  let address = from;
  do {
    const bits = bitsOf(address);
    address = addressOf([...bits.slice(0, kept), ...cipher[direction](bits.slice(kept))]);
  } while (!hasAlias(address) || blockOf(address) !== block);
  return address;
}

function blockOf({ ip }: TransportAddress) {
  const address = ipaddr.parse(ip);
  return KEPT_BLOCKS.find((block) => block[0].kind() === address.kind() && address.match(block));
}

/** The address and then the port, the highest bit first. */
const bitsOf = ({ ip, port }: TransportAddress): number[] =>
  [...ipaddr.parse(ip).toByteArray(), port >> 8, port & 0xff].flatMap((byte) =>
    [...byte.toString(2).padStart(8, '0')].map(Number),
  );

function addressOf(bits: number[]): TransportAddress {
  const numberOf = (some: number[]) => Number.parseInt(some.join(''), 2);
  const bytes = Array.from({ length: bits.length / 8 - 2 }, (_, i) => numberOf(bits.slice(8 * i, 8 * i + 8)));
  return { ip: ipaddr.fromByteArray(bytes).toString(), port: numberOf(bits.slice(-16)) };
}
