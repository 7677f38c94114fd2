import { Mic, SignalHigh, SignalLow, SignalMedium } from 'lucide-react';
import { useEffect, useState } from 'react';
import { watchLevel } from '../../base/audio-level.ts';
import { monotonicMs } from '../../base/clock.ts';
import type { Call } from '../../phone/call/call.ts';
import { type Quality, qualityBetween, type Reading, readingOf } from '../../phone/media/quality.ts';
import { fill, text } from '../../text/text.ts';
import { formatDuration } from '../common/duration.ts';

const LEVEL_MS = 125;
/** The meter's range, in dB of full scale. */
const [FLOOR_DB, TOP_DB] = [-60, -10];
const LEVELS = 10;
const QUALITY_MS = 2000;
const ICONS = { good: SignalHigh, fair: SignalMedium, poor: SignalLow };

export function Timer({ since }: { since: number }) {
  const [now, setNow] = useState(monotonicMs);
  useEffect(() => {
    const timer = setTimeout(() => setNow(monotonicMs()), 1000 - ((now - since) % 1000));
    return () => clearTimeout(timer);
  }, [now, since]);
  return <span role="timer">{formatDuration(now - since)}</span>;
}

/** What the other side gets of the microphone, and so nothing in mute or hold. */
export function LevelMeter({ track }: { track: MediaStreamTrack }) {
  const [level, setLevel] = useState(0);
  useEffect(
    () =>
      watchLevel(track, LEVEL_MS, (db) => {
        const share = (db - FLOOR_DB) / (TOP_DB - FLOOR_DB);
        setLevel(Math.round(LEVELS * Math.min(1, Math.max(0, share))));
      }),
    [track],
  );
  return (
    <span className="gauge">
      <Mic size={14} />
      <meter aria-label={text.devices.level} max={LEVELS} value={level} />
    </span>
  );
}

export function QualityIndicator({ call }: { call: Call }) {
  const [quality, setQuality] = useState<Quality>();
  useEffect(() => {
    let before: Reading | undefined;
    async function read() {
      // A connection that has just closed has no statistics, and this is about to leave the screen.
      const report = await call.media?.statistics().catch(() => undefined);
      if (!report) return;
      const after = readingOf(report, call.state.frames?.dropped ?? 0);
      if (before) setQuality(qualityBetween(before, after));
      before = after;
    }
    void read();
    const timer = setInterval(read, QUALITY_MS);
    return () => clearInterval(timer);
  }, [call]);
  if (!quality) return null;
  const { grade, lostPercent, roundTripMs } = quality;
  const Icon = ICONS[grade];
  const detail = fill(roundTripMs === undefined ? text.quality.lost : text.quality.lostAndDelay, {
    percent: lostPercent,
    ms: roundTripMs ?? 0,
  });
  return (
    <span className="gauge" data-grade={grade} title={detail}>
      <Icon size={16} />
      {text.quality.grades[grade]}
      <span className="unseen">{`: ${detail}`}</span>
    </span>
  );
}
