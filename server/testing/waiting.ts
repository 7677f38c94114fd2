import { vi } from 'vitest';

/** Longer than two heartbeats and a transaction. */
export const PATIENCE = { timeout: 400_000, interval: 500 };

/** Waits for a message that a timer will cause, and answers heartbeats meanwhile. */
export function until(phone, matches) {
  let read = phone.seen.length;
  return vi.waitUntil(() => {
    const fresh = phone.seen.slice(read);
    read += fresh.length;
    for (const message of fresh) if (message.method === 'OPTIONS') phone.respond(message, 200);
    return fresh.find(matches);
  }, PATIENCE);
}

export const isFinal = ({ status }) => status >= 200;
export const isBye = ({ method, status }) => method === 'BYE' && !status;
