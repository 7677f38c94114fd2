/** What a guest can choose on the card: a call with speech or by text, or a screen of the messages. */
import type { MessageSettings } from '../../../shared/links/api.ts';
import type { Failure } from '../../base/failure.ts';
import { canRecord } from '../../features/messages/voice-type.ts';
import { isThroughOnion } from './visit.ts';

export type Choice = 'speech' | 'text' | 'write' | 'words';

export const isCall = (choice: Choice | undefined) => choice === 'speech' || choice === 'text';

export const canCall = (obstacle: Failure | undefined): boolean => !obstacle && !isThroughOnion();

/** Whether there is anything that this browser can leave on the link. */
export const canLeave = (settings: MessageSettings | undefined): boolean =>
  Boolean(settings && (settings.text || settings.files || (settings.voice && canRecord())));
