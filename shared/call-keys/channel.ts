/** The messages on a call's data channel: JSON, each with a version and a type. Only a file's chunks are binary. */

import * as z from 'zod/mini';
import { CLIENT_LIMITS } from '../base/limits.ts';
import { CallKeyError } from './errors.ts';

const VERSION = 1;

const bytes = z.base64url();
const MESSAGES = [
  z.object({ type: z.literal('kem-key'), key: bytes }),
  z.object({ type: z.literal('kem-ciphertext'), ciphertext: bytes, confirmation: bytes }),
  z.object({ type: z.literal('opening'), opening: bytes, confirmation: bytes }),
  // Only after K0: one of `in-call.ts`, under `message-chain.ts`.
  z.object({ type: z.literal('sealed'), data: bytes }),
] as const;

const envelope = z.looseObject({ v: z.literal(VERSION), type: z.string() });
const message = z.discriminatedUnion('type', MESSAGES);
const TYPES = new Set<string>(MESSAGES.flatMap(({ shape }) => shape.type.def.values));

export type ChannelMessage = z.infer<typeof message>;

export const encodeMessage = (fields: ChannelMessage): string => JSON.stringify({ v: VERSION, ...fields });

/** Gives nothing for a type that only a later release knows. */
export function decodeMessage(data: unknown): ChannelMessage | undefined {
  try {
    const fields = envelope.parse(
      JSON.parse(z.string().check(z.maxLength(CLIENT_LIMITS.messageLength)).parse(data)),
    );
    return TYPES.has(fields.type) ? message.parse(fields) : undefined;
  } catch {
    throw new CallKeyError('bad_message');
  }
}
