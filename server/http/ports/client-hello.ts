/** Reads what a TLS client asks for, before any server has answered it (RFC 8446). */

/** Section 5.1, 4 and 4.2. */
const HANDSHAKE_RECORD = 22;
const RECORD_HEADER = 5;
const CLIENT_HELLO = 1;
const HANDSHAKE_HEADER = 4;
const SERVER_NAME = 0;
const ALPN = 16;
/** `legacy_version` and `random`, section 4.1.2. */
const FIXED_FIELDS = 2 + 32;

/** One full record. A browser's, with a post-quantum key share, takes about 2 KB. */
export const MAX_HELLO_BYTES = RECORD_HEADER + 2 ** 14;
/** All that has come is read again with each packet, so that must be little work. */
const MAX_RECORDS = 32;

/** Nothing in it is authenticated. */
export interface Hello {
  /** In lower case. */
  serverName?: string;
  protocols: string[];
}

/** Gives nothing while more bytes are needed. What is no ClientHello asks for nothing, and TLS will refuse it. */
export function readHello(bytes: Buffer): Hello | undefined {
  try {
    const message = firstMessage(bytes.subarray(0, MAX_HELLO_BYTES));
    if (message) return parse(new Fields(message));
    return bytes.length < MAX_HELLO_BYTES ? undefined : { protocols: [] };
  } catch (error) {
    if (error instanceof RangeError) return { protocols: [] };
    throw error;
  }
}

/** A message may be cut into several records, which some clients do to get past a censor. */
function firstMessage(bytes: Buffer): Buffer | undefined {
  const fragments: Buffer[] = [];
  for (let at = 0, length = 0; at < bytes.length; ) {
    if (bytes[at] !== HANDSHAKE_RECORD) throw new RangeError('Not a handshake');
    if (at + RECORD_HEADER > bytes.length) return undefined;
    const end = at + RECORD_HEADER + bytes.readUInt16BE(at + 3);
    if (end > bytes.length) return undefined;
    if (fragments.push(bytes.subarray(at + RECORD_HEADER, end)) > MAX_RECORDS)
      throw new RangeError('In crumbs');
    length += end - at - RECORD_HEADER;
    at = end;
    const header = Buffer.concat(fragments, HANDSHAKE_HEADER);
    const whole = HANDSHAKE_HEADER + header.readUIntBE(1, 3);
    if (length < whole) continue;
    if (header[0] !== CLIENT_HELLO) throw new RangeError('Not a ClientHello');
    return Buffer.concat(fragments, whole).subarray(HANDSHAKE_HEADER);
  }
  return undefined;
}

function parse(message: Fields): Hello {
  const hello: Hello = { protocols: [] };
  message.take(FIXED_FIELDS);
  // The session id, the cipher suites and the compression methods.
  for (const width of [1, 2, 1]) message.vector(width);
  for (const extensions = message.vector(2); !extensions.done; ) {
    const [type, data] = [extensions.number(2), extensions.vector(2)];
    if (type === SERVER_NAME) {
      // RFC 6066 section 3: a list of one, after a byte for its type.
      const names = data.vector(2);
      names.take(1);
      hello.serverName = names.vector(2).text.toLowerCase();
    } else if (type === ALPN) {
      // RFC 7301 section 3.1.
      for (const names = data.vector(2); !names.done; ) hello.protocols.push(names.vector(1).text);
    }
  }
  return hello;
}

/** The presentation language of section 3. */
class Fields {
  #rest: Buffer;

  constructor(bytes: Buffer) {
    this.#rest = bytes;
  }

  get done(): boolean {
    return this.#rest.length === 0;
  }

  get text(): string {
    return this.#rest.toString('latin1');
  }

  take(length: number): Buffer {
    if (length > this.#rest.length) throw new RangeError('A field is cut short');
    const bytes = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return bytes;
  }

  number(width: number): number {
    return this.take(width).readUIntBE(0, width);
  }

  vector(width: number): Fields {
    return new Fields(this.take(this.number(width)));
  }
}
