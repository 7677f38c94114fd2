import { SILENT_DB, watchLevel } from '../../base/audio-level.ts';

const POLL_MS = 40;

/** Tells when a track falls silent and when it sounds again, until `ended` aborts. */
export function watchSilence(
  track: MediaStreamTrack,
  ended: AbortSignal,
  onChange: (silent: boolean) => void,
): void {
  let wasSilent = false;
  const stop = watchLevel(track, POLL_MS, (db) => {
    const silent = db < SILENT_DB;
    if (silent !== wasSilent) onChange(silent);
    wasSilent = silent;
  });
  ended.addEventListener('abort', stop);
}
