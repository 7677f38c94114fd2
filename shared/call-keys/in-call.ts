/** What the two sides of a call tell each other once it has a key. See docs/encryption.md. */

import * as z from 'zod/mini';
import { isDomain, isUser } from '../base/address.ts';
import { CLIENT_LIMITS, MESSAGE_LIMITS } from '../base/limits.ts';
import { rawKey } from './account-keys.ts';
import { CallKeyError } from './errors.ts';

/** RFC 3550 section 5.1. */
const ssrc = z.int().check(z.minimum(1), z.maximum(2 ** 32 - 1));
/** `rtx` is the source of retransmissions (RFC 4588). */
const source = z.object({ on: z.boolean(), ssrc, rtx: z.optional(ssrc) });
const address = z.object({
  user: z.string().check(z.refine(isUser)),
  domain: z.string().check(z.refine(isDomain)),
});

/** A type may gain optional fields. Any other change takes a new type. */
const MESSAGES = [
  z.object({
    type: z.literal('accepts'),
    types: z.array(z.string().check(z.maxLength(32))).check(z.maxLength(64)),
  }),
  z.object({ type: z.literal('bye') }),
  z.object({
    type: z.literal('text'),
    body: z.string().check(z.minLength(1), z.maxLength(CLIENT_LIMITS.textLength)),
  }),
  z.object({ type: z.literal('receipt'), of: z.string().check(z.maxLength(32)) }),
  z.object({ type: z.literal('hold'), held: z.boolean() }),
  z.object({ type: z.literal('microphone'), state: z.enum(['on', 'muted', 'taken', 'none']) }),
  z.object({ type: z.literal('video'), camera: source, screen: source }),
  z.object({ type: z.literal('transfer'), target: address }),
  z.object({ type: z.literal('transfer-result'), result: z.enum(['agreed', 'refused', 'failed', 'done']) }),
  z.object({ type: z.literal('transfer-withdrawn') }),
  // Once it is accepted, its chunks follow as binary messages, under `key`.
  z.object({
    type: z.literal('file'),
    key: rawKey,
    name: z.string().check(z.maxLength(MESSAGE_LIMITS.fileNameLength)),
    size: z.int().check(z.minimum(0), z.maximum(MESSAGE_LIMITS.filesBytes)),
  }),
  z.object({ type: z.literal('file-status'), key: rawKey, status: z.enum(['accepted', 'stopped', 'done']) }),
] as const;

const envelope = z.looseObject({ type: z.string() });
const message = z.discriminatedUnion('type', MESSAGES);

export type InCallMessage = z.infer<typeof message>;
export type InCallType = InCallMessage['type'];
export type MessageOf<Type extends InCallType> = Extract<InCallMessage, { type: Type }>;

export const IN_CALL_TYPES: readonly InCallType[] = MESSAGES.flatMap(({ shape }) => shape.type.def.values);

/** Gives nothing for a type that only a later release knows. */
export function readInCall(json: string): InCallMessage | undefined {
  try {
    const fields = envelope.parse(JSON.parse(json));
    return IN_CALL_TYPES.some((type) => type === fields.type) ? message.parse(fields) : undefined;
  } catch {
    throw new CallKeyError('bad_message');
  }
}
