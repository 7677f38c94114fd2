/** The allocations that `append` has made, in which nothing lies beyond the bytes that it last gave. */
const growing = new WeakSet<ArrayBufferLike>();

/**
 * Joins a chunk to the unread end of what this last gave. The room doubles, so a stream that comes a byte at a time
 * is copied a few times in all, and not once for each byte. What was given before is never overwritten.
 */
export function append(held: Buffer, chunk: Buffer): Buffer {
  if (held.length === 0) return chunk;
  const length = held.length + chunk.length;
  let joined: Buffer;
  if (growing.has(held.buffer) && held.byteOffset + length <= held.buffer.byteLength) {
    joined = Buffer.from(held.buffer, held.byteOffset, length);
  } else {
    joined = Buffer.allocUnsafeSlow(held.length + length).subarray(0, length);
    growing.add(joined.buffer);
    held.copy(joined);
  }
  chunk.copy(joined, held.length);
  return joined;
}
