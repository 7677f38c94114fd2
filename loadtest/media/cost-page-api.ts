/** What the cost page offers to the process that drives it. */
export const WORKS = ['encode', 'decode', 'seal', 'open', 'handshake', 'layer'] as const;
export type Work = (typeof WORKS)[number];

export interface CostPage {
  /** Does the work for so many seconds of speech, and gives the milliseconds that one of them took. */
  time(work: Work, seconds: number): Promise<number>;
}

export const FRAME_MS = 20;
export const FRAMES_PER_SECOND = 1000 / FRAME_MS;
