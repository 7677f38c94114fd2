import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';

/** Telephone tones (RFC 4733). They pass by the end-to-end layer, so only a call without it has them. */
export const KEYS = ['1', '2', '3', '4', '5', '6', '7', '8', '9', '*', '0', '#'] as const;
export type Key = (typeof KEYS)[number];

/** RFC 7587 section 4.1. */
const OPUS_CLOCK_RATE = 48_000;
const TONE_MS = 100;
/**
 * Phones often take tones at 8 kHz only. Chromium then counts a tone's length at that rate and its time at Opus's,
 * so the usual length is over within one frame, and only the tone's end is sent.
 */
const SLOW_CLOCK_TONE_MS = 400;

export class Keypad {
  readonly #sender: RTCRtpSender;

  constructor(sender: RTCRtpSender) {
    this.#sender = sender;
  }

  /** Whether the other side agreed to tones. Not every browser has `canInsertDTMF`. */
  get works(): boolean {
    return this.#sender.dtmf?.canInsertDTMF ?? this.#rates.length > 0;
  }

  /** False if the tone will not be sent. */
  press(key: Key): boolean {
    const { dtmf } = this.#sender;
    if (!dtmf || !this.works || dtmf.toneBuffer.length >= CLIENT_LIMITS.keypadTones) return false;
    // It replaces the tones that still wait.
    dtmf.insertDTMF(
      dtmf.toneBuffer + key,
      this.#rates.includes(OPUS_CLOCK_RATE) ? TONE_MS : SLOW_CLOCK_TONE_MS,
    );
    return true;
  }

  get #rates(): number[] {
    const { codecs = [] } = this.#sender.getParameters();
    return codecs
      .filter(({ mimeType }) => /telephone-event/i.test(mimeType))
      .map(({ clockRate }) => clockRate);
  }
}
