import { fromBase64url } from '../../../shared/base/bytes.ts';
import { importAesKey } from '../../../shared/base/cipher.ts';
import { openChunk } from '../../../shared/files/chunks.ts';
import { CHUNKS_PER_READ, chunksFor, SEALED_CHUNK_BYTES } from '../../../shared/messages/api.ts';
import { Failure } from '../../base/failure.ts';
import { untilThrough } from '../../base/waiting.ts';
import type { InboxApi } from './api.ts';
import type { Received } from './conversations.ts';

/** Fetches every chunk, even those of padding. A part of them would show the home the size of a file. */
export async function fetchAttachments(
  api: Pick<InboxApi, 'chunks'>,
  { id, attachments, chunkKey }: Received,
  stopped: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Blob[]> {
  const key = await importAesKey(fromBase64url(chunkKey));
  const count = chunksFor(attachments.reduce((sum, { size }) => sum + size, 0));
  const chunks: Blob[] = [];
  for (let first = 0; first < count; first += CHUNKS_PER_READ) {
    const sealed = await untilThrough(() => api.chunks(id, first), stopped);
    for (let i = 0; i < Math.min(CHUNKS_PER_READ, count - first); i++) {
      const one = sealed.subarray(i * SEALED_CHUNK_BYTES, (i + 1) * SEALED_CHUNK_BYTES);
      chunks.push(
        await openChunk(key, one, first + i).catch((cause) =>
          Promise.reject(new Failure('message_unknown', { cause })),
        ),
      );
    }
    onProgress(chunks.length / count);
  }
  const whole = new Blob(chunks);
  let end = 0;
  return attachments.map(({ size, voice }) => {
    end += size;
    return whole.slice(end - size, end, voice);
  });
}
