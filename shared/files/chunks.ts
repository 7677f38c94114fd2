/**
 * Files, encrypted in chunks of one size under a key that is used for nothing else. The nonce is the chunk's index, so
 * no chunk opens in another place. Only one chunk is in memory at a time.
 */
import { type Bytes, viewOf } from '../base/bytes.ts';
import { NONCE_LENGTH } from '../base/layout.ts';

/**
 * How many chunks hold that many bytes. The count keeps only its three highest bits, and is rounded up. So it shows a
 * size class, and costs at most a quarter more.
 */
export function paddedCount(bytes: number, chunkBytes: number): number {
  const count = Math.ceil(bytes / chunkBytes);
  const step = 2 ** Math.max(0, 29 - Math.clz32(count));
  return Math.ceil(count / step) * step;
}

function paramsFor(index: number) {
  const iv = new Uint8Array(NONCE_LENGTH);
  viewOf(iv).setUint32(NONCE_LENGTH - 4, index);
  return { name: 'AES-GCM', iv };
}

/** Past the end of `content`, a chunk holds zeros. `content` must not change while its key is in use. */
export async function sealChunk(
  key: CryptoKey,
  content: Blob,
  index: number,
  chunkBytes: number,
): Promise<Bytes> {
  const padded = new Uint8Array(chunkBytes);
  padded.set(new Uint8Array(await content.slice(index * chunkBytes, (index + 1) * chunkBytes).arrayBuffer()));
  return new Uint8Array(await crypto.subtle.encrypt(paramsFor(index), key, padded));
}

/** It gives a blob, which the browser keeps outside the page's memory. */
export const openChunk = async (key: CryptoKey, sealed: Bytes, index: number): Promise<Blob> =>
  new Blob([await crypto.subtle.decrypt(paramsFor(index), key, sealed)]);
