/** Video frames: SFrame under the keys of the audio's epoch, behind one clear byte. They are not padded. */
import { type Bytes, concat } from '../base/bytes.ts';
import { Arrivals } from './arrivals.ts';
import type { Epoch, Track } from './epoch.ts';
import { decodeHeader, FIRST_COUNTER, openFrame, sealFrame } from './sframe.ts';

export type PictureTrack = Exclude<Track, 'audio'>;

/** A browser must see, before the cipher, whether a VP8 frame is a key frame (RFC 7741 section 4.3). */
const INTERFRAME = 0x01;

/** One video track, both ways. */
export class Pictures {
  private readonly track: PictureTrack;
  private readonly arrivals = new Arrivals();
  private counter = FIRST_COUNTER;

  constructor(track: PictureTrack) {
    this.track = track;
  }

  seal(epoch: Epoch, time: number, picture: Bytes): Bytes | undefined {
    const key = epoch.key(this.track, epoch.stepAt(time));
    const clear = Uint8Array.of((picture[0] ?? 0) & INTERFRAME);
    return key && concat(clear, sealFrame(key, this.counter++, picture, clear));
  }

  /** Nothing, for a frame that is forged, replayed, of another track or without a key. */
  open(epochs: Epoch[], frame: Bytes): Bytes | undefined {
    const [clear, sealed] = [frame.subarray(0, 1), frame.subarray(1)];
    const header = decodeHeader(sealed);
    if (!header || !this.arrivals.isNew(header.counter)) return undefined;
    for (const epoch of epochs) {
      const step = epoch.stepOf(header.kid, this.track);
      if (step === undefined) continue;
      const key = epoch.key(this.track, step);
      const picture = key && openFrame(key, sealed, clear);
      if (picture) this.arrivals.add(header.counter);
      return picture;
    }
    return undefined;
  }
}
