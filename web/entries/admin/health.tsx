import { useEffect, useState } from 'react';
import type { Health } from '../../../shared/api/admin.ts';
import type { AdminApi, AdminError } from './api.ts';
import { ErrorNotice } from './attempt.tsx';
import { admin } from './text.ts';

const INTERVAL_MS = 3000;

interface Reading {
  health: Health;
  /** The share of one core that the server has used since the reading before. */
  load?: number;
  /** Why `health` is stale. */
  lost?: AdminError;
}

/** Nothing if the two readings are of different processes: a restart, or another node. */
function loadBetween(before: Health, after: Health): number | undefined {
  const seconds = after.uptimeSeconds - before.uptimeSeconds;
  return before.started === after.started && seconds > 0
    ? (after.cpuSeconds - before.cpuSeconds) / seconds
    : undefined;
}

export function useHealth(api: AdminApi, first: Health, onLock: (cause: AdminError) => void): Reading {
  const [reading, setReading] = useState<Reading>({ health: first });
  useEffect(() => {
    let current = true;
    const read = () =>
      api.health().then(
        (health) => current && setReading({ health, load: loadBetween(reading.health, health) }),
        (error: AdminError) =>
          current && (error.locksOut ? onLock(error) : setReading({ ...reading, lost: error })),
      );
    const timer = setTimeout(read, INTERVAL_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [api, reading, onLock]);
  return reading;
}

export function HealthPanel({ health, load, lost }: Reading) {
  const words = admin.health;
  const { calls, connections, relays, recordDays } = health;
  const figures: [label: string, value: string, worrying?: boolean][] = [
    [words.calls, words.count(calls)],
    [words.connections, connections === null ? words.unknown : words.count(connections)],
    [words.load, load === undefined ? words.unknown : words.percent(load)],
    [words.memory, words.megabytes(health.memoryBytes)],
    [words.relays, words.someOf(relays.running, relays.all), relays.running < Math.max(1, relays.all)],
    [words.uptime, words.period(health.uptimeSeconds)],
    [words.keys, words.day(health.keysCreated)],
    [words.records, recordDays === null ? words.off : words.period(recordDays * 86_400), recordDays !== null],
  ];
  if (health.unreachablePeers.length > 0)
    figures.push([words.unreachablePeers, words.count(health.unreachablePeers.length), true]);
  if (health.uncoveredLines > 0)
    figures.push([words.uncoveredLines, words.count(health.uncoveredLines), true]);
  return (
    <section className="card stack across" aria-labelledby="health">
      <h2 id="health">{words.title}</h2>
      {lost && <ErrorNotice error={lost} />}
      <dl className="figures">
        {figures.map(([label, value, worrying]) => (
          <div key={label} data-worrying={worrying}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
