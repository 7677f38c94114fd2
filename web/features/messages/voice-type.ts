import { VOICE_TYPES } from '../../../shared/messages/api.ts';

/** The one in which this browser records. */
export const voiceType = () => VOICE_TYPES.find((type) => globalThis.MediaRecorder?.isTypeSupported(type));

/** Tor Browser has no microphone. */
export const canRecord = (): boolean => Boolean(navigator.mediaDevices && voiceType());
