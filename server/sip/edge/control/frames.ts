import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { append } from '../base/append.ts';

const HASH = 0x23;
const LENGTH = /^[1-9]\d*$/;
const MAX_DIGITS = String(EDGE_LIMITS.controlFrameBytes).length;

export class FrameError extends Error {
  override readonly name = 'FrameError';
  readonly code = 'bad-frame-length';
}

/** `<n>#<payload>`, where n counts the payload's bytes in UTF-8. */
export function encodeFrame(payload: string): string {
  return `${Buffer.byteLength(payload)}#${payload}`;
}

export class FrameDecoder {
  #held: Buffer = Buffer.alloc(0);

  /** @throws {FrameError} after which the connection must be closed. */
  push(chunk: Buffer, onPayload: (payload: string) => void): void {
    const bytes = append(this.#held, chunk);
    let start = 0;
    while (start < bytes.length) {
      const hash = bytes.indexOf(HASH, start);
      const digitsEnd = hash < 0 ? bytes.length : hash;
      const digits = digitsEnd - start > MAX_DIGITS ? '' : bytes.toString('latin1', start, digitsEnd);
      if (!LENGTH.test(digits) || Number(digits) > EDGE_LIMITS.controlFrameBytes) throw new FrameError();
      const end = digitsEnd + 1 + Number(digits);
      if (end > bytes.length) break;
      start = end;
      onPayload(bytes.toString('utf8', hash + 1, end));
    }
    this.#held = bytes.subarray(start);
  }
}
