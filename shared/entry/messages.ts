/** What passes inside a channel: the length of a head (2), the head in JSON, and a body. */
import * as z from 'zod/mini';
import { type Bytes, concat, fromUtf8, utf8, viewOf } from '../base/bytes.ts';
import { ENTRY_LIMITS } from '../base/limits.ts';

const LENGTH_BYTES = 2;

/** A request has no other header, so none can tell the home of the browser, or pass as a proxy's. */
const question = z.object({
  kind: z.literal('request'),
  id: z.int(),
  method: z.enum(['GET', 'POST', 'PUT', 'DELETE']),
  path: z.string().check(z.regex(/^\/[\w./-]*$/)),
  authorization: z.optional(z.string().check(z.regex(/^[ -~]*$/))),
});

const head = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('sip') }),
  question,
  // A response has no header at all, so it can neither redirect the browser nor leave anything in it.
  z.object({ kind: z.literal('response'), id: z.int(), status: z.int() }),
]);

export type Head = z.infer<typeof head>;
export type Question = Omit<z.infer<typeof question>, 'kind' | 'id'>;

export interface Answer {
  status: number;
  body: Bytes;
}

export function encodeMessage(fields: Head, body: Uint8Array = new Uint8Array()): Bytes {
  const json = utf8(JSON.stringify(fields));
  const message = concat(new Uint8Array(LENGTH_BYTES), json, body);
  viewOf(message).setUint16(0, json.length);
  return message;
}

/** Throws if it is malformed. */
export function decodeMessage(message: Bytes): Head & { body: Bytes } {
  const length = viewOf(message).getUint16(0);
  const end = LENGTH_BYTES + length;
  if (length > ENTRY_LIMITS.headBytes || end > message.length) throw new RangeError('The head is too long');
  const fields = head.parse(JSON.parse(fromUtf8(message.subarray(LENGTH_BYTES, end))));
  return { ...fields, body: message.subarray(end) };
}
