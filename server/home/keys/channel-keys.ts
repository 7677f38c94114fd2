import { hkdfSync } from 'node:crypto';
import { KEY_LENGTH } from '../../../shared/base/layout.ts';
import { channelKeysFrom } from '../../../shared/entry/handshake.ts';
import type { Keys } from './keys-file.ts';

/** Printed links pin this key, so it lasts as long as the domain. It opens no recorded channel. */
export const channelKeysOf = ({ masterSecret }: Keys) =>
  channelKeysFrom(new Uint8Array(hkdfSync('sha256', masterSecret, '', 'sotto channel key v1', KEY_LENGTH)));

export type ChannelKeys = Awaited<ReturnType<typeof channelKeysOf>>;
