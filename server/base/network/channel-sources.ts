/**
 * A channel through an entry has no address of its own, so it is given a made-up one, by which limits count and SIP finds it.
 * That is a multicast address, which no real sender has (RFC 4291 section 2.7). It names the entry, and then the channel.
 */
import { randomInt } from 'node:crypto';
import { sha256 } from '../hashes.ts';

/** What the sources of all the channels of one entry begin with. */
export function prefixOfEntry(name: string): string {
  const digits = sha256(name);
  return `ff${digits.slice(0, 2)}:${Number.parseInt(digits.slice(2, 6), 16).toString(16)}`;
}

const randomGroup = () => randomInt(0x1_0000).toString(16);

export const newChannelSource = (entry: string): string =>
  `${prefixOfEntry(entry)}:${randomGroup()}:${randomGroup()}:1:1:1:1`;

/** Gives nothing for a real address. */
export const entryPrefixOf = (source: string): string | undefined =>
  /^ff[\da-f]{2}:[\da-f]{1,4}(?=:)/.exec(source)?.[0];
