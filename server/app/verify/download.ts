/** Fetches from a site that may be hostile. It follows no redirect, and keeps only the hash of a body. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import zlib from 'node:zlib';
import { VERIFY_LIMITS } from '../../../shared/base/limits.ts';
import { bodyOf, FetchError } from '../../base/network/fetch-json.ts';

/** Nothing in it has been checked, or made safe to print. */
export interface Answer {
  status: number;
  /** A header that came twice has both values. */
  headers: Map<string, string>;
  hash: string;
}

type Decoder = (bytes: Buffer, options: object) => unknown;

const DECODERS = new Map<string, Decoder | undefined>([
  ['gzip', zlib.gunzipSync],
  ['deflate', zlib.inflateSync],
  ['br', zlib.brotliDecompressSync],
  // Node has it from 22.15.
  ['zstd', Reflect.get(zlib, 'zstdDecompressSync')],
]);

export const hashOf = (bytes: Buffer | string): string =>
  createHash('sha256').update(bytes).digest('base64url');

function decoded(bytes: Buffer, coding = 'identity'): Buffer {
  if (coding === 'identity') return bytes;
  const decode = DECODERS.get(coding);
  if (!decode) throw new FetchError(coding === 'zstd' ? 'no_zstd' : 'unknown_coding');
  const options = { info: true, maxOutputLength: VERIFY_LIMITS.answerBytes };
  const { buffer, engine } = decode(bytes, options) as { buffer: Buffer; engine: zlib.Zlib };
  // A browser might read on where Node has stopped.
  if (engine.bytesWritten !== bytes.length) throw new FetchError('trailing_bytes');
  return buffer;
}

/** The connections stay open between requests, because a site limits how fast new ones may come. */
export function connectTo(site: URL, ca: string | undefined) {
  const client = site.protocol === 'https:' ? https : http;
  const agent = new client.Agent({ keepAlive: true, ca });

  async function download(path: string, headers: Record<string, string>): Promise<Answer> {
    const signal = AbortSignal.timeout(VERIFY_LIMITS.answerMs);
    const request = client.request(site.origin, {
      path,
      headers,
      agent,
      signal,
      maxHeaderSize: VERIFY_LIMITS.headerBytes,
    });
    // Node would otherwise drop the headers after the first thousand, without a word.
    request.maxHeadersCount = 0;
    // A browser acts on early hints (RFC 8297), and Sotto sends none.
    for (const event of ['information', 'upgrade']) {
      request.on(event, () => {
        request.emit('error', new FetchError('interim_answer'));
        request.socket?.destroy();
      });
    }
    // Each failure also rejects what is awaited below.
    request.on('error', () => {});
    try {
      const [response] = (await once(request.end(), 'response')) as [IncomingMessage];
      const all = Object.entries(response.headersDistinct);
      const joined = new Map(all.map(([name, values = []]) => [name, values.join(', ')]));
      const body = await bodyOf(response, VERIFY_LIMITS.answerBytes);
      // A body that ends with its connection looks whole when the deadline has cut it.
      signal.throwIfAborted();
      const hash = hashOf(decoded(body, joined.get('content-encoding')));
      return { status: response.statusCode ?? 0, headers: joined, hash };
    } catch (error) {
      throw signal.aborted ? new FetchError('too_slow') : error;
    }
  }

  return { download, close: () => agent.destroy() };
}
