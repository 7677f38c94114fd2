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
/** It has no domain, because a guest calls only their own home. */
const link = z.object({ alias: z.string().check(z.regex(/^[\da-f]{32}$/)), pin: rawKey });

/** All that the people in a group are told of each other. */
export const ROLES = ['other', 'colleague', 'interpreter', 'supervisor', 'caller'] as const;
const ordinal = z.int().check(z.minimum(1), z.maximum(CLIENT_LIMITS.groupQuestions + 1));
/** `number` tells apart those who have the same role. */
const person = z.object({ role: z.enum(ROLES), number: ordinal });

export type GroupRole = (typeof ROLES)[number];
export type GroupPerson = z.infer<typeof person>;
export type HandOverLink = z.infer<typeof link>;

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
    by: z.optional(person),
  }),
  z.object({ type: z.literal('receipt'), of: z.string().check(z.maxLength(32)) }),
  z.object({ type: z.literal('hold'), held: z.boolean() }),
  z.object({ type: z.literal('microphone'), state: z.enum(['on', 'muted', 'taken', 'none']) }),
  z.object({ type: z.literal('video'), camera: source, screen: source }),
  // `ufrag` is the sender's on the path that it wants to leave (RFC 8839 section 5.4).
  z.object({ type: z.literal('new-path'), ufrag: z.string().check(z.maxLength(256)) }),
  z.object({ type: z.literal('transfer'), target: address }),
  z.object({ type: z.literal('hand-over'), to: z.enum(['colleague', 'line']), link }),
  z.object({ type: z.literal('take-over') }),
  z.object({
    type: z.literal('transfer-result'),
    result: z.enum(['agreed', 'refused', 'failed', 'done']),
    link: z.optional(link),
  }),
  z.object({ type: z.literal('transfer-withdrawn') }),
  z.object({
    type: z.literal('group'),
    present: z.array(person).check(z.maxLength(CLIENT_LIMITS.groupSize - 2)),
    waits: z.optional(z.boolean()),
    asked: z.optional(z.object({ question: ordinal, person })),
  }),
  z.object({ type: z.literal('group-answer'), question: ordinal, allowed: z.boolean() }),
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
